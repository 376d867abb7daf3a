package dev.reprise.mapreduce.plan;

import dev.reprise.engine.local.LocalWorkers;
import dev.reprise.proto.PoolSpec;
import dev.reprise.yarn.Patience;
import dev.reprise.yarn.RuntimeJars;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.text.StringTokenizer;
import org.apache.commons.text.matcher.StringMatcherFactory;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationConstants;

/** Describes a worker's JVM where no NodeManager starts it. */
public final class LocalJvms {
  /** Set by the reprise command, if its installation has a class archive. */
  private static final String ARCHIVE_PROPERTY = "reprise.class.archive";

  private LocalJvms() {}

  /**
   * A worker of the pool.
   *
   * @param classes the variables that give it its classes, with {@link #ownClassPath} as Hadoop's
   * @param localDir for map output
   */
  public static LocalWorkers.Jvm describe(
      JobConf conf,
      PoolSpec pool,
      Map<String, String> classes,
      Path home,
      Path localDir,
      Path credentials)
      throws IOException {
    TaskJvm jvm = TaskJvm.of(conf, Planner.typeOf(pool));
    List<String> options = new ArrayList<>(sharingOptions(classes));
    options.addAll(
        words(
            jvm.options()
                .replace("<ADD_OPENS>", "--add-opens=java.base/java.lang=ALL-UNNAMED")
                .replace("@taskid@", home.getFileName().toString())));
    options.add("-Djava.io.tmpdir=" + Files.createDirectories(home.resolve("tmp")));
    options.add("-Dlog4j.configuration=reprise-worker-log4j.properties");
    options.add("-Dhadoop.root.logger=" + jvm.logLevel() + ",console");
    Map<String, String> environment = new HashMap<>(jvm.environment());
    environment.putAll(classes);
    environment.put(
        ApplicationConstants.Environment.LOCAL_DIRS.name(),
        Files.createDirectories(localDir).toString());
    environment.put(UserGroupInformation.HADOOP_TOKEN_FILE_LOCATION, credentials.toString());
    return new LocalWorkers.Jvm(options, environment, Patience.withoutMaster(conf));
  }

  /** Java refuses an archive whose jars do not begin the class path. */
  private static List<String> sharingOptions(Map<String, String> classes) throws IOException {
    String archive = System.getProperty(ARCHIVE_PROPERTY);
    return archive != null && classes.getOrDefault("CLASSPATH", "").startsWith(ownClassPath())
        ? List.of("-XX:SharedArchiveFile=" + archive, "-Xlog:cds*=off")
        : List.of();
  }

  /** Splits as a shell would, but for expansions. */
  private static List<String> words(String fragment) {
    return new StringTokenizer(
            fragment,
            StringMatcherFactory.INSTANCE.splitMatcher(),
            StringMatcherFactory.INSTANCE.quoteMatcher())
        .getTokenList();
  }

  /** Without RocksDB, which cannot be relocated and which a job may bring itself. */
  public static String ownClassPath() throws IOException {
    File rocksDb = RuntimeJars.rocksDb().getCanonicalFile();
    Set<String> entries = new LinkedHashSet<>(List.of(RuntimeJars.reprise().toString()));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!new File(entry).getCanonicalFile().equals(rocksDb)) {
        entries.add(new File(entry).getAbsolutePath());
      }
    }
    return String.join(File.pathSeparator, entries);
  }
}

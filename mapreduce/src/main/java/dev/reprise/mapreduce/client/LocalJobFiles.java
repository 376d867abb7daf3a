package dev.reprise.mapreduce.client;

import dev.reprise.engine.Services;
import dev.reprise.engine.local.LocalWorkers;
import dev.reprise.engine.local.StateFolder;
import dev.reprise.mapreduce.JobConfs;
import dev.reprise.mapreduce.Settings;
import dev.reprise.mapreduce.plan.JobClassPath;
import dev.reprise.mapreduce.plan.Planner;
import dev.reprise.mapreduce.plan.TaskJvm;
import dev.reprise.mapreduce.report.EndNotification;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobState;
import dev.reprise.proto.PoolSpec;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.yarn.Patience;
import dev.reprise.yarn.RuntimeJars;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.text.StringTokenizer;
import org.apache.commons.text.matcher.StringMatcherFactory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.v2.util.MRApps;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.RunJar;
import org.apache.hadoop.yarn.api.ApplicationConstants;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.util.FSDownload;
import org.jspecify.annotations.Nullable;

/**
 * One local job's folder. Beside what Hadoop staged there, it holds what a NodeManager would: the
 * files of a worker's working directory, the credentials, and the map output.
 */
final class LocalJobFiles {
  /** What all the job's workers are made from. */
  private record Blueprint(JobConf conf, JobClassPath classPath) {}

  private final Path folder;
  private @Nullable Blueprint blueprint;

  LocalJobFiles(Path folder) {
    this.folder = folder;
  }

  /** The settings of some unfinished job of a run, for its next master. */
  static Configuration anyConfiguration(StateFolder state) throws IOException {
    if (Files.isDirectory(state.jobs())) {
      for (String job : new LocalFolder(state.jobs()).list()) {
        LocalJobFiles files = new LocalJobFiles(state.jobs().resolve(job));
        if (Files.exists(files.credentials())) {
          return files.loadConfiguration();
        }
      }
    }
    return new Configuration();
  }

  private JobConf loadConfiguration() {
    return JobConfs.load(folder.resolve(MRJobConfig.JOB_CONF_FILE).toFile());
  }

  private Path links() {
    return folder.resolve("links");
  }

  private Path credentials() {
    return folder.resolve("credentials");
  }

  JobSpec plan(JobID id, JobConf conf, Credentials credentials) throws IOException {
    localize(conf);
    ByteArrayOutputStream tokens = new ByteArrayOutputStream();
    credentials.writeTokenStorageToStream(new DataOutputStream(tokens));
    new LocalFolder(folder)
        .publish(credentials().getFileName().toString(), file -> file.append(tokens.toByteArray()));
    String named = conf.getTrimmed(Settings.HISTORY_DIR, "");
    org.apache.hadoop.fs.Path histories =
        named.isEmpty()
            ? hadoopPath(Path.of(System.getProperty("user.home"), ".reprise", "history"))
            : new org.apache.hadoop.fs.Path(named);
    return new Planner(id, conf, examine(conf).classPath())
        .plan(
            hadoopPath(folder), histories.getFileSystem(conf).makeQualified(histories).toString());
  }

  private synchronized Blueprint examine(JobConf conf) throws IOException {
    blueprint = new Blueprint(conf, JobClassPath.of(conf, links().toFile()));
    return blueprint;
  }

  /** A resumed job was planned by another process. */
  private synchronized Blueprint blueprint() throws IOException {
    return blueprint == null ? examine(loadConfiguration()) : blueprint;
  }

  private void localize(JobConf conf) throws IOException {
    Files.createDirectories(links());
    link(MRJobConfig.JOB_CONF_FILE, folder.resolve(MRJobConfig.JOB_CONF_FILE));
    Map<String, LocalResource> cached = new LinkedHashMap<>();
    MRApps.setupDistributedCache(conf, cached);
    if (conf.getJar() != null) {
      org.apache.hadoop.fs.Path jar = new org.apache.hadoop.fs.Path(conf.getJar());
      Path unpacked = Files.createDirectories(links().resolve(MRJobConfig.JOB_JAR));
      Path copy = unpacked.resolve(MRJobConfig.JOB_JAR);
      try (InputStream in = jar.getFileSystem(conf).open(jar)) {
        Files.copy(in, copy);
      }
      RunJar.unJar(copy.toFile(), unpacked.toFile(), conf.getJarUnpackPattern());
    }
    int count = 0;
    for (Map.Entry<String, LocalResource> resource : cached.entrySet()) {
      Path destination =
          Files.createDirectories(folder.resolve("cache")).resolve(Integer.toString(count++));
      FSDownload download =
          new FSDownload(
              FileContext.getLocalFSFileContext(conf),
              UserGroupInformation.getCurrentUser(),
              conf,
              hadoopPath(destination),
              resource.getValue());
      link(
          resource.getKey(),
          Path.of(Services.await(Services.inBackground("download", download)).toUri().getPath()));
    }
  }

  private void link(String name, Path target) throws IOException {
    Path link = links().resolve(name).normalize();
    if (name.endsWith("/*")) {
      // As a NodeManager does, each file of the folder gets a link of its own name.
      for (String file : new LocalFolder(target).list()) {
        link(file, target.resolve(file));
      }
      return;
    }
    if (!link.startsWith(links())) {
      throw new IOException(
          "the cache link '" + name + "' leads out of the task's working directory");
    }
    Files.createDirectories(link.getParent());
    Files.createSymbolicLink(link, target);
  }

  LocalWorkers.Jvm prepareWorker(PoolSpec pool, Path home) throws IOException {
    Blueprint job = blueprint();
    JobConf conf = job.conf();
    mirror(links(), home);
    TaskJvm jvm = TaskJvm.of(conf, Planner.typeOf(pool));
    List<String> options =
        new ArrayList<>(
            words(
                jvm.options()
                    .replace("<ADD_OPENS>", "--add-opens=java.base/java.lang=ALL-UNNAMED")
                    .replace("@taskid@", home.getFileName().toString())));
    options.add("-Djava.io.tmpdir=" + Files.createDirectories(home.resolve("tmp")));
    options.add("-Dlog4j.configuration=reprise-worker-log4j.properties");
    options.add("-Dhadoop.root.logger=" + jvm.logLevel() + ",console");

    Map<String, String> environment = new HashMap<>(jvm.environment());
    environment.putAll(job.classPath().environment(conf, ownClassPath()));
    environment.put(
        ApplicationConstants.Environment.LOCAL_DIRS.name(),
        Files.createDirectories(folder.resolve("scratch")).toString());
    environment.put(UserGroupInformation.HADOOP_TOKEN_FILE_LOCATION, credentials().toString());
    return new LocalWorkers.Jvm(options, environment, Patience.withoutMaster(conf));
  }

  /**
   * A link such as {@code data/names} gets a folder of the worker's own, which tasks may change.
   */
  private void mirror(Path source, Path copy) throws IOException {
    for (String name : new LocalFolder(source).list()) {
      Path entry = source.resolve(name);
      if (Files.isSymbolicLink(entry) || entry.equals(links().resolve(MRJobConfig.JOB_JAR))) {
        Files.createSymbolicLink(copy.resolve(name), entry);
      } else {
        mirror(entry, Files.createDirectories(copy.resolve(name)));
      }
    }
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
  private static String ownClassPath() throws IOException {
    File rocksDb = RuntimeJars.rocksDb().getCanonicalFile();
    List<String> entries = new ArrayList<>(List.of(RuntimeJars.reprise().toString()));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!new File(entry).getCanonicalFile().equals(rocksDb)) {
        entries.add(new File(entry).getAbsolutePath());
      }
    }
    return String.join(File.pathSeparator, entries);
  }

  void notifyEnd(JobState outcome) {
    Blueprint known = blueprint;
    JobConf conf = known == null ? loadConfiguration() : known.conf();
    if (Settings.notifiesEnd(conf)) {
      EndNotification.send(
          JobID.forName(folder.getFileName().toString()), outcome, conf, links().toFile());
    }
  }

  void delete() {
    new LocalFolder(folder).deleteAllOrWarn();
  }

  private static org.apache.hadoop.fs.Path hadoopPath(Path local) {
    return new org.apache.hadoop.fs.Path(local.toUri());
  }
}

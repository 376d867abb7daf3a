package dev.reprise.mapreduce.plan;

import static java.util.Objects.requireNonNull;

import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.Settings;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.v2.util.MRApps;
import org.apache.hadoop.util.ApplicationClassLoader;

/**
 * Where a job's classes are, and whether a class loader for each attempt can stand in for the fresh
 * JVM that stock Hadoop gives it.
 *
 * @param job the job's entries, relative to a worker's working directory
 * @param framework Hadoop's entries, as a container's environment would hold them
 * @param freshJvmReason why a class loader will not do, if it will not
 */
public record JobClassPath(String job, String framework, Optional<String> freshJvmReason) {
  /** Hadoop and the JDK find these once for each JVM, and would silently miss the job's. */
  private static final Set<String> SERVICES =
      Set.of(
          "META-INF/services/org.apache.hadoop.io.compress.CompressionCodec",
          "META-INF/services/org.apache.hadoop.fs.FileSystem",
          "META-INF/services/org.apache.hadoop.security.token.TokenIdentifier",
          "META-INF/services/org.apache.hadoop.security.alias.CredentialProviderFactory",
          "META-INF/services/java.nio.charset.spi.CharsetProvider",
          "META-INF/services/java.nio.file.spi.FileSystemProvider",
          "META-INF/services/java.sql.Driver");

  private static final Pattern NATIVE_LIBRARY = Pattern.compile("\\.(so(\\.\\d+)*|dylib|jnilib)$");

  /** Hadoop's joins and database formats, and Avro, look classes up in their own loader. */
  private static final Pattern OWN_LOOKUP =
      Pattern.compile(
          "org\\.apache\\.(hadoop\\.mapred(uce)?\\.(lib\\.)?(join|db)|avro\\.(mapred|mapreduce|hadoop))\\.\\w+");

  /** Examines the job's files, which the folder holds as a worker's working directory would. */
  public static JobClassPath of(JobConf conf, File localized) throws IOException {
    Map<String, String> split = split(conf);
    String job = requireNonNull(split.get("APP_CLASSPATH")).replace("$PWD", ".");
    return new JobClassPath(
        job, split.getOrDefault("CLASSPATH", ""), findReason(conf, localized, job));
  }

  /** With the job's own class loader switched on, Hadoop lists its entries and the job's apart. */
  private static Map<String, String> split(JobConf conf) throws IOException {
    Configuration apart = new Configuration(conf);
    apart.setBoolean(MRJobConfig.MAPREDUCE_JOB_CLASSLOADER, true);
    apart.setBoolean(MRConfig.MAPREDUCE_APP_SUBMISSION_CROSS_PLATFORM, false);
    Map<String, String> environment = new HashMap<>();
    MRApps.setClasspath(environment, apart);
    return environment;
  }

  /** Hadoop's entries alone, for a master. */
  public static String frameworkOf(JobConf conf) throws IOException {
    return split(conf).getOrDefault("CLASSPATH", "");
  }

  /**
   * The variables that give a worker its classes, with {@code hadoop} as the framework's entries.
   */
  public Map<String, String> environment(JobConf conf, String hadoop) {
    if (freshJvmReason.isEmpty()) {
      // The working directory is here too, for resources such as the job's logging settings.
      return Map.of("CLASSPATH", hadoop + ":.", Names.ATTEMPT_CLASS_PATH, job);
    }
    if (conf.getBoolean(MRJobConfig.MAPREDUCE_JOB_CLASSLOADER, false)) {
      return Map.of("CLASSPATH", hadoop, "APP_CLASSPATH", job);
    }
    boolean jobFirst = conf.getBoolean(MRJobConfig.MAPREDUCE_JOB_USER_CLASSPATH_FIRST, false);
    return Map.of("CLASSPATH", jobFirst ? job + ":" + hadoop : ".:" + hadoop + ":" + job);
  }

  /** The entries that exist, with wildcards expanded. */
  public static URL[] expand(String classPath, File base) throws IOException {
    String absolute =
        Stream.of(classPath.split(":"))
            .map(entry -> base.toPath().resolve(entry).normalize().toString())
            .collect(Collectors.joining(":"));
    try (ApplicationClassLoader loader =
        new ApplicationClassLoader(absolute, JobClassPath.class.getClassLoader(), null)) {
      return loader.getURLs();
    }
  }

  private static Optional<String> findReason(JobConf conf, File localized, String job)
      throws IOException {
    if (!Settings.reusesWorkers(conf)) {
      return Optional.of(Settings.REUSE_WORKERS + " is false");
    }
    for (String key :
        List.of(
            MRJobConfig.MAPREDUCE_JOB_CLASSLOADER,
            MRJobConfig.MAPREDUCE_JOB_USER_CLASSPATH_FIRST)) {
      if (conf.getBoolean(key, false)) {
        return Optional.of(key + " is true");
      }
    }
    Set<String> giveaways = new HashSet<>(SERVICES);
    for (Map.Entry<String, String> setting : conf) {
      Matcher lookup = OWN_LOOKUP.matcher(setting.getValue());
      if (setting.getKey().startsWith("mapred") && lookup.find()) {
        return Optional.of("it uses " + lookup.group());
      }
      // A file system is cached beyond the attempt whose loader it came from.
      if (setting.getKey().startsWith("fs.") && setting.getKey().endsWith(".impl")) {
        giveaways.add(setting.getValue().strip().replace('.', '/') + ".class");
      }
    }
    for (URL entry : expand(job, localized)) {
      Path path = Path.of(URI.create(entry.toString()));
      Optional<String> found =
          namesIn(path).stream()
              .filter(name -> giveaways.contains(name) || NATIVE_LIBRARY.matcher(name).find())
              .findFirst();
      if (found.isPresent()) {
        return Optional.of("its files include " + found.get());
      }
    }
    return Optional.empty();
  }

  private static List<String> namesIn(Path entry) throws IOException {
    if (Files.isDirectory(entry)) {
      // Deep enough for a service file, or a library inside an unpacked archive.
      try (Stream<Path> files = Files.walk(entry, 3, FileVisitOption.FOLLOW_LINKS)) {
        return files.map(file -> entry.relativize(file).toString()).toList();
      }
    }
    try (ZipFile jar = new ZipFile(entry.toFile())) {
      return jar.stream().map(ZipEntry::getName).toList();
    } catch (ZipException e) {
      // A class loader passes over it too.
      return List.of();
    }
  }
}

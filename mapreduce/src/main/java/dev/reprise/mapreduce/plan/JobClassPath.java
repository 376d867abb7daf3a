package dev.reprise.mapreduce.plan;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.local.ClassPathEntries;
import dev.reprise.mapreduce.Names;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.v2.util.MRApps;

/**
 * Where a job's classes are, and whether a class loader for each attempt can stand in for the fresh
 * JVM that stock Hadoop gives it.
 *
 * @param job the job's entries, relative to a worker's working directory
 * @param framework Hadoop's entries, as a container's environment would hold them
 * @param freshJvmReason why a class loader will not do, if it will not
 */
public record JobClassPath(String job, String framework, Optional<String> freshJvmReason) {
  /** Examines the job's files, which the folder holds as a worker's working directory would. */
  public static JobClassPath of(JobConf conf, File localized) throws IOException {
    Map<String, String> split = split(conf);
    String job = jobEntries(split);
    List<Path> entries =
        Stream.of(expand(job, localized))
            .map(entry -> Path.of(URI.create(entry.toString())))
            .toList();
    // A master has the same classes of its own as its workers.
    Optional<String> reason =
        FreshJvm.findReason(conf, entries, JobClassPath.class.getClassLoader());
    return new JobClassPath(job, split.getOrDefault("CLASSPATH", ""), reason);
  }

  /** For a job whose files have been examined before. The reason is empty if there was none. */
  public static JobClassPath asPlanned(JobConf conf, String freshJvmReason) throws IOException {
    Map<String, String> split = split(conf);
    return new JobClassPath(
        jobEntries(split),
        split.getOrDefault("CLASSPATH", ""),
        Optional.of(freshJvmReason).filter(reason -> !reason.isEmpty()));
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

  /** The job's entries alone. */
  public static String jobEntriesOf(JobConf conf) throws IOException {
    return jobEntries(split(conf));
  }

  private static String jobEntries(Map<String, String> split) {
    return requireNonNull(split.get("APP_CLASSPATH")).replace("$PWD", ".");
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
    // Not by Hadoop's loader, which parses a new configuration for each wildcard.
    List<URL> entries = new ArrayList<>();
    for (String entry : classPath.split(":", -1)) {
      for (Path found : ClassPathEntries.expand(base.toPath().resolve(entry).normalize())) {
        entries.add(found.toUri().toURL());
      }
    }
    return entries.toArray(URL[]::new);
  }
}

package dev.reprise.mapreduce.client;

import dev.reprise.engine.local.LocalWorkers;
import dev.reprise.engine.local.StateFolder;
import dev.reprise.mapreduce.JobConfs;
import dev.reprise.mapreduce.Localizer;
import dev.reprise.mapreduce.Settings;
import dev.reprise.mapreduce.plan.JobClassPath;
import dev.reprise.mapreduce.plan.LocalJvms;
import dev.reprise.mapreduce.plan.Planner;
import dev.reprise.mapreduce.report.EndNotification;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobState;
import dev.reprise.proto.PoolSpec;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.yarn.Submission;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.v2.util.MRApps;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.LocalResource;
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

    new LocalFolder(folder)
        .publish(
            credentials().getFileName().toString(),
            file -> file.append(Submission.toBytes(credentials)));
    String named = conf.getTrimmed(Settings.HISTORY_DIR, "");
    org.apache.hadoop.fs.Path histories =
        named.isEmpty()
            ? Localizer.hadoopPath(Path.of(System.getProperty("user.home"), ".reprise", "history"))
            : new org.apache.hadoop.fs.Path(named);
    return new Planner(id, conf, examine(conf).classPath())
        .plan(
            Localizer.hadoopPath(folder),
            histories.getFileSystem(conf).makeQualified(histories).toString());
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
    Localizer.link(links(), MRJobConfig.JOB_CONF_FILE, folder.resolve(MRJobConfig.JOB_CONF_FILE));
    Map<String, LocalResource> cached = new LinkedHashMap<>();
    MRApps.setupDistributedCache(conf, cached);
    if (conf.getJar() != null) {
      org.apache.hadoop.fs.Path jar = new org.apache.hadoop.fs.Path(conf.getJar());
      Path unpacked = Files.createDirectories(links().resolve(MRJobConfig.JOB_JAR));
      Path copy = unpacked.resolve(MRJobConfig.JOB_JAR);
      try (InputStream in = jar.getFileSystem(conf).open(jar)) {
        Files.copy(in, copy);
      }
      Localizer.unpackJobJar(unpacked, conf);
    }
    int count = 0;
    for (Map.Entry<String, LocalResource> resource : cached.entrySet()) {
      Path destination =
          Files.createDirectories(folder.resolve("cache")).resolve(Integer.toString(count++));
      Localizer.link(
          links(), resource.getKey(), Localizer.download(resource.getValue(), destination, conf));
    }
  }

  LocalWorkers.Jvm prepareWorker(PoolSpec pool, Path home) throws IOException {
    Blueprint job = blueprint();
    mirror(links(), home);
    return LocalJvms.describe(
        job.conf(),
        pool,
        job.classPath().environment(job.conf(), LocalJvms.ownClassPath()),
        home,
        folder.resolve("scratch"),
        credentials());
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
}

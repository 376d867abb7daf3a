package dev.reprise.yarn.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.engine.embedded.Backend;
import dev.reprise.engine.embedded.ClassPaths;
import dev.reprise.engine.embedded.Remote;
import dev.reprise.engine.embedded.Submission;
import dev.reprise.engine.session.SessionSetting;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import dev.reprise.proto.KillJob;
import dev.reprise.proto.Summary;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.yarn.RuntimeJars;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;

/** A session that one embedded engine has started for itself. */
public final class OwnApplication implements Backend {
  private static final Logger LOG = LoggerFactory.getLogger(OwnApplication.class);
  private static final String NOTE = "application";
  private static final int MASTER_MB = 1_024;
  private static final Duration IDLE_TIMEOUT = Duration.ofHours(1);

  private final LocalFolder folder;
  private final Configuration conf;
  private final ApplicationId id;
  private final Remote session;

  private OwnApplication(LocalFolder folder, Configuration conf, ApplicationId id)
      throws IOException {
    this.folder = folder;
    this.conf = conf;
    this.id = id;
    this.session = new Remote(new YarnSessionAccess(id, conf));
  }

  /** Finds the application that the folder names, or starts one if that has ended. */
  public static OwnApplication open(
      Path path, int maxWorkers, int workerMemoryMb, Configuration cluster) throws IOException {
    LocalFolder folder = new LocalFolder(path);
    folder.make();
    Configuration conf = new YarnConfiguration(cluster);
    try (YarnSessions sessions = new YarnSessions(conf)) {
      String noted = folder.exists(NOTE) ? Files.readString(path.resolve(NOTE)).strip() : "";
      Optional<ApplicationId> running =
          sessions.list().stream()
              .map(ApplicationReport::getApplicationId)
              .filter(id -> id.toString().equals(noted))
              .findFirst();
      if (running.isPresent()) {
        return new OwnApplication(folder, conf, running.get());
      }
      if (!noted.isEmpty()) {
        LOG.warn(
            "{} has ended, and its jobs with it; they run anew if they are submitted again", noted);
      }
      conf.setInt(PlainFramework.WORKER_MEMORY, workerMemoryMb);
      ApplicationId id = start(sessions, path, maxWorkers, conf);
      folder.publish(NOTE, file -> file.append(id.toString().getBytes(UTF_8)));
      return new OwnApplication(folder, conf, id);
    }
  }

  private static ApplicationId start(
      YarnSessions sessions, Path folder, int maxWorkers, Configuration conf) throws IOException {
    Path packed = Files.createTempDirectory(folder, "classes");
    try {
      Map<String, File> jars = new LinkedHashMap<>();
      for (Path entry : ClassPaths.own(List.of())) {
        String link =
            entry.toFile().equals(RuntimeJars.rocksDb())
                ? RuntimeJars.ROCKSDB_LINK
                : ".reprise/" + jars.size() + ".jar";
        jars.put(
            link,
            (Files.isDirectory(entry)
                    ? Files.write(
                        packed.resolve(jars.size() + "-classes.jar"), ClassPaths.jarOf(entry))
                    : entry)
                .toFile());
      }
      SessionRequest request =
          new SessionRequest(
              "Reprise engine " + folder.toAbsolutePath().normalize().getFileName(),
              conf.get("mapreduce.job.queuename", YarnConfiguration.DEFAULT_QUEUE_NAME),
              MASTER_MB,
              1,
              maxWorkers,
              SessionSetting.DEFAULT_WORKER_IDLE,
              IDLE_TIMEOUT,
              SessionSetting.DEFAULT_RETAINED_JOBS,
              null,
              null);
      return sessions.start(new PlainFramework(), request, jars);
    } finally {
      new LocalFolder(packed).deleteAllOrWarn();
    }
  }

  @Override
  public boolean needsClasses() {
    return false;
  }

  @Override
  public void submit(Submission job) throws IOException {
    session.submit(job);
  }

  @Override
  public Flux<Event> events(String job, long after) {
    return session.events(job, after);
  }

  @Override
  public String kill(KillJob request) throws IOException {
    return session.kill(request);
  }

  @Override
  public Summary jobs() throws IOException {
    return session.jobs();
  }

  @Override
  public void close() {
    try (YarnSessions sessions = new YarnSessions(conf)) {
      if (jobs().getJobsList().stream()
          .noneMatch(
              job -> job.getState() == JobState.PENDING || job.getState() == JobState.RUNNING)) {
        sessions.stop(id, "its engine was closed");
        folder.delete(NOTE);
      }
    } catch (IOException e) {
      LOG.warn("Could not stop {}: {}", id, e.getMessage());
    } finally {
      session.close();
    }
  }
}

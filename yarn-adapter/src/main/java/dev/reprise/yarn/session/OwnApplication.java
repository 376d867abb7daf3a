package dev.reprise.yarn.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.Services;
import dev.reprise.engine.embedded.Backend;
import dev.reprise.engine.embedded.ClassPaths;
import dev.reprise.engine.embedded.Remote;
import dev.reprise.engine.embedded.Submission;
import dev.reprise.engine.local.StateFolder;
import dev.reprise.engine.session.SessionSetting;
import dev.reprise.proto.Event;
import dev.reprise.proto.KillJob;
import dev.reprise.proto.Summary;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.state.Summaries;
import dev.reprise.yarn.RuntimeJars;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
  private static final int MASTER_MB = 1_024;
  private static final Duration IDLE_TIMEOUT = Duration.ofHours(1);

  private final Services services = new Services();
  private final StateFolder state;
  private final Configuration conf;
  private final ApplicationId id;
  private final Remote session;

  private OwnApplication(StateFolder state, int maxWorkers, Configuration conf) throws IOException {
    this.state = state;
    this.conf = conf;
    if (state.hasJournal()) {
      throw new RefusedException(
          state.root() + " holds the jobs of a master on this machine; name another");
    }
    try {
      services.add(state.claim());
      id = findOrStart(state, maxWorkers, conf);
      session = services.add(new Remote(new YarnSessionAccess(id, conf)));
    } catch (IOException | RuntimeException e) {
      services.close();
      throw e;
    }
    services.onClose(this::stopUnlessBusy);
  }

  /** Finds the application that the folder names, or starts one if that has ended. */
  public static OwnApplication open(
      Path folder, int maxWorkers, int workerMemoryMb, Configuration cluster) throws IOException {
    Configuration conf = new YarnConfiguration(cluster);
    conf.setInt(PlainFramework.WORKER_MEMORY, workerMemoryMb);
    return new OwnApplication(new StateFolder(folder), maxWorkers, conf);
  }

  private static ApplicationId findOrStart(StateFolder state, int maxWorkers, Configuration conf)
      throws IOException {
    Path note = state.application();
    try (YarnSessions sessions = new YarnSessions(conf)) {
      if (Files.exists(note)) {
        String noted = Files.readString(note).strip();
        for (ApplicationReport running : sessions.list()) {
          if (running.getApplicationId().toString().equals(noted)) {
            return running.getApplicationId();
          }
        }
        LOG.warn(
            "{} has ended, and its jobs with it; they run anew if they are submitted again", noted);
        Files.delete(note);
      }
      ApplicationId id = start(sessions, state.root(), maxWorkers, conf);
      new LocalFolder(state.root())
          .publish(
              String.valueOf(note.getFileName()),
              file -> file.append(id.toString().getBytes(UTF_8)));
      return id;
    }
  }

  private static ApplicationId start(
      YarnSessions sessions, Path folder, int maxWorkers, Configuration conf) throws IOException {
    Path packed = Files.createTempDirectory(folder, "classes");
    try {
      Path rocksDb = RuntimeJars.rocksDb().toPath();
      Map<String, File> jars = new LinkedHashMap<>();
      for (Path entry : ClassPaths.own(List.of())) {
        String link =
            Files.isSameFile(entry, rocksDb)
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
  public URI page() throws IOException {
    return session.page();
  }

  @Override
  public void close() {
    services.close();
  }

  private void stopUnlessBusy() {
    try (YarnSessions sessions = new YarnSessions(conf)) {
      if (jobs().getJobsList().stream().allMatch(job -> Summaries.hasEnded(job.getState()))) {
        sessions.stop(id, "its engine was closed");
        Files.delete(state.application());
      }
    } catch (IOException e) {
      LOG.warn("Could not stop {}: {}", id, e.getMessage());
    }
  }
}

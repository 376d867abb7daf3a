package dev.reprise.yarn.session;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.Services;
import dev.reprise.engine.client.SessionClient;
import dev.reprise.recovery.Folder;
import dev.reprise.recovery.HadoopFolder;
import dev.reprise.recovery.Rendezvous;
import dev.reprise.yarn.Reachability;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts, lists and stops the sessions on a cluster. */
public final class YarnSessions implements Closeable {
  static final String APPLICATION_TYPE = "REPRISE-SESSION";
  private static final Logger LOG = LoggerFactory.getLogger(YarnSessions.class);
  private static final EnumSet<YarnApplicationState> ENDED =
      EnumSet.of(
          YarnApplicationState.FINISHED, YarnApplicationState.FAILED, YarnApplicationState.KILLED);

  /** For a master to abort its jobs' output. */
  private static final Duration STOP_PATIENCE = Duration.ofMinutes(1);

  private static final Duration NOTABLE_WAIT = Duration.ofSeconds(10);
  private static final long POLL_MILLIS = 100;
  private static final int MAX_FAILED_STARTS = 3;

  private final Configuration conf;
  private final YarnClient yarn = YarnClient.createYarnClient();

  public YarnSessions(Configuration settings) throws IOException {
    conf = new YarnConfiguration(settings);
    HadoopFolder.closeFilesPromptly(conf);
    Reachability.check(conf);
    yarn.init(conf);
    yarn.start();
  }

  static boolean hasEnded(ApplicationReport report) {
    return ENDED.contains(report.getYarnApplicationState());
  }

  /**
   * Returns when the session takes jobs.
   *
   * @param jars what its containers have on their class path, by the names of their links
   */
  public ApplicationId start(
      SessionFramework framework, SessionRequest request, Map<String, File> jars)
      throws IOException {
    try {
      removeFoldersOfEnded();
      ApplicationSubmissionContext context =
          yarn.createApplication().getApplicationSubmissionContext();
      ApplicationId id = context.getApplicationId();
      SessionFolder folder = SessionFolder.of(id, conf);
      try {
        new SessionSubmission(framework, request, folder).describe(context, jars);
        yarn.submitApplication(context);
      } catch (IOException | YarnException | RuntimeException e) {
        folder.staging().delete();
        throw e;
      }
      awaitMasterOrWithdraw(id, folder);
      return id;
    } catch (YarnException e) {
      throw new RefusedException(
          "YARN refused the session: "
              + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
    }
  }

  /** A session whose id nobody was told must not start later and hold its containers for ever. */
  private void awaitMasterOrWithdraw(ApplicationId id, SessionFolder folder)
      throws IOException, YarnException {
    Runnable withdrawal = () -> withdraw(id, folder);
    ShutdownHookManager.get().addShutdownHook(withdrawal, FileSystem.SHUTDOWN_HOOK_PRIORITY + 1);
    try {
      awaitMaster(id, folder);
    } catch (IOException | YarnException | RuntimeException e) {
      // An interrupted thread could not call YARN.
      boolean wasInterrupted = Thread.interrupted();
      withdrawal.run();
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
      throw e;
    } finally {
      if (!ShutdownHookManager.get().isShutdownInProgress()) {
        ShutdownHookManager.get().removeShutdownHook(withdrawal);
      }
    }
  }

  private synchronized void withdraw(ApplicationId id, SessionFolder folder) {
    try {
      if (yarn.isInState(Service.STATE.STARTED)) {
        yarn.killApplication(id, "its start was given up");
        folder.staging().delete();
      }
    } catch (IOException | YarnException e) {
      LOG.warn("Could not withdraw {}; use `reprise session stop`: {}", id, e.toString());
    }
  }

  private void awaitMaster(ApplicationId id, SessionFolder folder)
      throws IOException, YarnException {
    long notable = System.nanoTime() + NOTABLE_WAIT.toNanos();
    for (boolean told = false; ; Services.pause(POLL_MILLIS)) {
      ApplicationReport report = yarn.getApplicationReport(id);
      checkStarting(report);
      if (hasHadMaster(folder)) {
        return;
      }
      if (!told && System.nanoTime() - notable > 0) {
        told = true;
        LOG.info(
            "Waiting for a master; {} is {}: {}",
            id,
            report.getYarnApplicationState(),
            report.getDiagnostics());
      }
    }
  }

  /** YARN would try for ever, if each master took long enough to fail. */
  private void checkStarting(ApplicationReport report) throws IOException, YarnException {
    ApplicationId id = report.getApplicationId();
    if (hasEnded(report)) {
      throw new RefusedException(id + " ended before it took jobs: " + report.getDiagnostics());
    }
    ApplicationAttemptId attempt = report.getCurrentApplicationAttemptId();
    if (attempt != null && attempt.getAttemptId() > MAX_FAILED_STARTS) {
      throw new RefusedException(
          MAX_FAILED_STARTS
              + " masters of "
              + id
              + " could not start: "
              + yarn.getApplicationAttemptReport(
                      ApplicationAttemptId.newInstance(id, MAX_FAILED_STARTS))
                  .getDiagnostics()
                  .strip());
    }
  }

  private static boolean hasHadMaster(SessionFolder folder) throws IOException {
    try {
      return Rendezvous.find(folder.staging().journal()) != null;
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  /** Those of all users that have not ended, oldest first. */
  public List<ApplicationReport> list() throws IOException {
    try {
      return yarn.getApplications(Set.of(APPLICATION_TYPE), EnumSet.complementOf(ENDED)).stream()
          .sorted(Comparator.comparing(ApplicationReport::getApplicationId))
          .toList();
    } catch (YarnException e) {
      throw new IOException(e);
    }
  }

  /**
   * Kills the session's jobs, and returns when it has ended. If no master answers in time, YARN
   * kills it.
   */
  public void stop(ApplicationId id, String reason) throws IOException {
    try (SessionClient client = new SessionClient(new YarnSessionAccess(id, conf))) {
      ApplicationReport report = YarnSessionAccess.ownSession(yarn, id);
      SessionFolder folder = SessionFolder.of(id, conf);
      if (report.getYarnApplicationState() != YarnApplicationState.RUNNING
          && !hasHadMaster(folder)) {
        // It waits in its queue, and has no job to abort.
        yarn.killApplication(id, reason);
        report = yarn.getApplicationReport(id);
      }
      long deadline = System.nanoTime() + STOP_PATIENCE.toNanos();
      Future<?> told = CompletableFuture.completedFuture(null);
      for (; !hasEnded(report); report = yarn.getApplicationReport(id)) {
        if (System.nanoTime() - deadline > 0) {
          LOG.warn(
              "{} has not ended in {} s, so YARN kills it; its jobs' unfinished output is not removed",
              id,
              STOP_PATIENCE.toSeconds());
          yarn.killApplication(id, reason);
        } else if (told.isDone()) {
          // Again and again, since a master that dies meanwhile leaves its successor no word of it.
          told =
              Services.inBackground(
                  "stop",
                  () -> {
                    client.shutDown(reason);
                    return id;
                  });
        }
        Services.pause(POLL_MILLIS);
      }
      folder.staging().delete();
    } catch (YarnException e) {
      throw new IOException(e);
    }
  }

  /**
   * A session that YARN has killed could not remove its own. One that failed keeps it, as evidence,
   * until it is stopped.
   */
  private void removeFoldersOfEnded() throws IOException, YarnException {
    Folder all = HadoopFolder.at(SessionFolder.all(conf), conf);
    Set<String> left = all.exists("") ? Set.copyOf(all.list()) : Set.of();
    if (left.isEmpty()) {
      return;
    }
    for (ApplicationReport report : yarn.getApplications(Set.of(APPLICATION_TYPE), ENDED)) {
      if (left.contains(report.getApplicationId().toString())
          && report.getFinalApplicationStatus() != FinalApplicationStatus.FAILED) {
        SessionFolder.of(report.getApplicationId(), conf).staging().delete();
      }
    }
  }

  @Override
  public synchronized void close() throws IOException {
    yarn.close();
  }
}

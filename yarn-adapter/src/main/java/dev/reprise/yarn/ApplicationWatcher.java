package dev.reprise.yarn;

import dev.reprise.engine.Services;
import dev.reprise.engine.client.JobReplica;
import dev.reprise.engine.client.MasterCall;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobArchived;
import dev.reprise.proto.JobState;
import dev.reprise.proto.KillJob;
import dev.reprise.proto.StopAttempt;
import dev.reprise.recovery.Excerpt;
import dev.reprise.recovery.Folder;
import dev.reprise.recovery.History;
import dev.reprise.recovery.HistoryException;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a client's replica of a job up to date through any number of masters. If the application
 * ends first, the verdict comes from the history.
 */
public final class ApplicationWatcher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ApplicationWatcher.class);
  private static final long MAX_PAUSE_MILLIS = 1_000;
  private static final long NOTABLE_WAIT_MILLIS = 10_000;

  private final YarnClient yarn;
  private final ApplicationId application;
  private final Staging staging;
  private final Folder histories;
  private final JobReplica replica;
  private final boolean keepsStaging;
  private volatile boolean closed;
  private volatile @Nullable MasterCall line;
  private String toldDiagnostics = "";

  /** Starts to watch, on a thread of its own. */
  public static ApplicationWatcher start(
      YarnClient yarn,
      ApplicationId application,
      Staging staging,
      boolean keepsStaging,
      Folder histories,
      JobReplica replica) {
    ApplicationWatcher watcher =
        new ApplicationWatcher(yarn, application, staging, keepsStaging, histories, replica);
    Services.daemon("watch-" + application, watcher::watch).start();
    return watcher;
  }

  private ApplicationWatcher(
      YarnClient yarn,
      ApplicationId application,
      Staging staging,
      boolean keepsStaging,
      Folder histories,
      JobReplica replica) {
    this.yarn = yarn;
    this.application = application;
    this.staging = staging;
    this.keepsStaging = keepsStaging;
    this.histories = histories;
    this.replica = replica;
  }

  /**
   * Asks the master to kill the job, waiting for one through a restart. If none answers in time,
   * kills the application.
   *
   * @return why it is too late, or the empty string
   */
  public String kill(String reason, Duration patience) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (!replica.hasEnded() && System.nanoTime() < deadline) {
      // Until the job has been accepted, there is nothing that killing the application would spoil.
      if (replica.read(view -> view.job() == null) && !History.isJournal(staging.journal())) {
        break;
      }
      try (MasterCall call = dial()) {
        if (call != null && replica.read(view -> view.job() != null)) {
          return call.kill(KillJob.newBuilder().setJob(replica.jobId()).setReason(reason).build());
        }
      } catch (IOException e) {
        LOG.debug("No master took the kill", e);
      }
      var unused = replica.awaitEnd(Duration.ofMillis(100));
    }
    try {
      if (!replica.hasEnded()) {
        if (System.nanoTime() >= deadline) {
          LOG.warn(
              "No master answered in {} s, so YARN kills {}; its unfinished output is not removed",
              patience.toSeconds(),
              application);
        }
        yarn.killApplication(application, reason);
      }
      return "";
    } catch (YarnException e) {
      throw new IOException(e);
    }
  }

  /** Returns why the master refused, or the empty string. */
  public String stop(StopAttempt request) throws IOException {
    if (replica.hasEnded()) {
      return "its job has ended";
    }
    try (MasterCall call = dial()) {
      return call == null ? "its job has no master yet" : call.stop(request);
    }
  }

  private void watch() {
    long lastContact = System.nanoTime();
    try {
      while (!closed && !replica.hasEnded()) {
        if (followMaster()) {
          lastContact = System.nanoTime();
        }
        long waited = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastContact);
        if (!closed && !replica.hasEnded()) {
          askYarn(waited);
          replica.markCurrent();
          // Only progress waits for this: a master needs seconds to start, and does not need us.
          var unused =
              replica.awaitEnd(Duration.ofMillis(Math.min(MAX_PAUSE_MILLIS, 100 + waited / 20)));
        }
      }
    } catch (IOException | YarnException | InterruptedException | RuntimeException e) {
      if (!closed) {
        replica.lose(
            new IOException(
                "lost contact with "
                    + application
                    + ", which may still be running: "
                    + e.getMessage(),
                e));
      }
    }
  }

  /** Says whether a master was reached. */
  private boolean followMaster() {
    boolean reached = false;
    try (MasterCall call = dial()) {
      line = call;
      reached = call != null;
      if (call != null && !closed) {
        call.follow(replica, false);
      }
    } catch (IOException e) {
      LOG.debug("No master of {} is in reach", application, e);
    }
    return reached;
  }

  private @Nullable MasterCall dial() throws IOException {
    Folder journal = staging.journal();
    Rendezvous.Address address = Rendezvous.find(journal);
    return address == null ? null : new MasterCall(address, Rendezvous.readSecret(journal));
  }

  private void askYarn(long waited) throws IOException, YarnException {
    ApplicationReport report;
    try {
      report = yarn.getApplicationReport(application);
    } catch (ApplicationNotFoundException e) {
      conclude(JobState.FAILED, "YARN no longer knows " + application);
      return;
    }
    String diagnostics = Objects.requireNonNullElse(report.getDiagnostics(), "").strip();
    switch (report.getYarnApplicationState()) {
      case FINISHED, FAILED ->
          conclude(JobState.FAILED, application + " ended before the job did: " + diagnostics);
      case KILLED -> conclude(JobState.KILLED, diagnostics);
      default -> {
        if (waited >= NOTABLE_WAIT_MILLIS && toldDiagnostics.isEmpty()) {
          toldDiagnostics =
              report.getYarnApplicationState() + (diagnostics.isEmpty() ? "" : ": " + diagnostics);
          LOG.info("Waiting for a master; {} is {}", application, toldDiagnostics);
        }
      }
    }
  }

  /** Does what the last master could not: leaves the job's history, and removes its staging. */
  private void conclude(JobState verdict, String reason) throws IOException {
    JobArchived.Builder archive = JobArchived.newBuilder();
    try {
      recoverHistory(archive);
      if (!keepsStaging) {
        staging.delete();
      }
    } catch (HistoryException e) {
      // The staging folder stays, since a damaged journal is all that is left to look at.
      archive.setError(e.getMessage());
    } catch (IOException e) {
      // Without its events, a job that succeeded would be reported as failed.
      if (replica.read(view -> view.job() == null || !view.job().isFinished())) {
        throw e;
      }
      archive.setError(e.toString());
    }
    replica.end(archive.build(), verdict, reason);
  }

  private void recoverHistory(JobArchived.Builder archive) throws IOException {
    String name = Excerpt.fileName(replica.jobId());
    try {
      if (!histories.exists(name) && History.isJournal(staging.journal())) {
        replay(History.ofJournal(staging.journal(), 0));
        try (History journal = History.ofJournal(staging.journal(), 0)) {
          Excerpt.write(histories, replica.jobId(), journal);
        }
      }
    } catch (NoSuchFileException e) {
      archive.setError("its journal is gone");
    } catch (IOException e) {
      // Another client of the job may have done all this, and removed the journal under this one.
      if (!histories.exists(name)) {
        throw e;
      }
    }
    if (histories.exists(name)) {
      archive.clearError().setFile(histories.locate(name));
      replay(History.ofFile(histories, name));
    }
  }

  private void replay(History history) throws IOException {
    try (history) {
      replica.startOver();
      for (Event event = history.next(); event != null; event = history.next()) {
        replica.accept(event);
      }
    }
  }

  @Override
  public void close() throws IOException {
    closed = true;
    replica.lose(new IOException("the client of " + application + " has been closed"));
    MasterCall open = line;
    if (open != null) {
      open.close();
    }
  }
}

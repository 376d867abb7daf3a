package dev.reprise.cli;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.Services;
import dev.reprise.engine.embedded.Backend;
import dev.reprise.engine.embedded.JobOutcome;
import dev.reprise.engine.embedded.Submission;
import dev.reprise.engine.local.StateFolder;
import dev.reprise.proto.KillJob;
import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * An engine that runs one job for {@code reprise submit}. Its steps take turns with Ctrl-C, which
 * therefore leaves nothing behind whenever it comes.
 */
final class SoleRun implements AutoCloseable {
  private static final Duration KILL_PATIENCE = Duration.ofSeconds(30);

  interface Opener {
    Backend open(StateFolder state) throws IOException;
  }

  private final Services services = new Services();
  private final boolean keepsState;
  private final StateFolder state;
  private final String job;
  private @Nullable Backend engine;
  private boolean isUnderWay;
  private boolean wasInterrupted;

  /** Without a folder, its state goes when it ends. */
  SoleRun(@Nullable Path folder, String job) throws IOException {
    this.keepsState = folder != null;
    this.state = new StateFolder(folder != null ? folder : Files.createTempDirectory("reprise-"));
    this.job = job;
    if (!keepsState) {
      services.onClose(new LocalFolder(state.root())::deleteAllOrWarn);
    }
  }

  StateFolder state() {
    return state;
  }

  synchronized Backend open(Opener opener) throws IOException {
    Runtime.getRuntime().addShutdownHook(new Thread(this::interrupt));
    Backend opened = services.add(opener.open(state));
    engine = opened;
    return opened;
  }

  synchronized void submit(Submission submission) throws IOException {
    requireNonNull(engine).submit(submission);
    isUnderWay = true;
  }

  private synchronized void interrupt() {
    wasInterrupted = true;
    if (isUnderWay && keepsState) {
      System.err.println("The same command resumes " + job);
    } else if (isUnderWay) {
      kill(requireNonNull(engine));
    }
    services.close();
  }

  /** Nothing could resume the job. */
  private void kill(Backend engine) {
    try {
      engine.kill(
          KillJob.newBuilder().setJob(job).setReason("its command was interrupted").build());
      JobOutcome.upToEnd(engine.events(job, 0)).take(KILL_PATIENCE).onErrorComplete().blockLast();
    } catch (IOException e) {
      System.err.println("reprise: could not kill " + job + ": " + e.getMessage());
    }
  }

  @Override
  public synchronized void close() {
    // The JVM is ending, with the signal's status; what the closed engine threw is no news.
    while (wasInterrupted) {
      LockSupport.park();
    }
    isUnderWay = false;
    services.close();
  }
}

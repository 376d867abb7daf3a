package dev.reprise.engine.worker;

import dev.reprise.engine.JobFolder;
import dev.reprise.engine.Services;
import dev.reprise.engine.TaskRunner;
import dev.reprise.engine.WorkerLogs;
import dev.reprise.engine.wire.Peer;
import dev.reprise.engine.wire.Wire;
import dev.reprise.proto.FromMaster;
import dev.reprise.proto.Launch;
import dev.reprise.proto.LiveJobs;
import dev.reprise.recovery.Rendezvous;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A worker as a JVM of its own: threads for its attempts, a clock, and a line to the master. */
public final class WorkerProcess implements WorkerCore.Host {

  private static final Duration CANCELLATION_GRACE = Duration.ofSeconds(2);

  private final AttemptThreads threads = new AttemptThreads("attempts");
  private final @Nullable Path logFolder =
      Optional.ofNullable(System.getProperty(WorkerLogs.FOLDER_PROPERTY))
          .map(Path::of)
          .orElse(null);
  private final AtomicBoolean exiting = new AtomicBoolean();
  // Kept, since an attempt may have a stream of its own in its place.
  private final PrintStream err = System.err;

  private final IdleCores idle = new IdleCores();
  private final WorkerFiles files;

  private WorkerProcess(Path nodeFolder, byte[] secret) {

    files =
        new WorkerFiles(
            nodeFolder,
            secret,
            WorkerFiles.leftoversOf(threads.runners()),
            new Services().thread("sweeper"));
  }

  /**
   * Works until the process is ended.
   *
   * @param patience how long to go on without a master
   * @param nodeFolder shared by all workers of the master on this node
   */
  public static void run(
      Identity identity, byte[] secret, MasterLocator locator, Duration patience, Path nodeFolder)
      throws InterruptedException {
    WorkerProcess process = new WorkerProcess(nodeFolder, secret);
    WorkerCore core = new WorkerCore(identity, patience, process);
    CompletableFuture<Void> prepared =
        CompletableFuture.runAsync(
            process::prepare, task -> Services.daemon("prepare", task).start());
    long beat = Wire.BEAT.toMillis();
    var unused =
        new Services()
            .thread("beat")
            .scheduleWithFixedDelay(() -> process.beat(core), beat, beat, TimeUnit.MILLISECONDS);
    // Attaching only when prepared leaves the work to workers that can start it now.
    new Dialler(secret, locator, prepared, process.partyOf(core)).dialWhileMastersMayCome();
    process.end(0, "its job is gone", true);
  }

  private void prepare() {
    for (TaskRunner runner : threads.runners()) {
      try {
        runner.prepare();
      } catch (Exception | LinkageError e) {
        exit(1, "it cannot run " + runner.name() + ": " + stackTrace(e), true);
      }
    }
  }

  /** An attempt that fills the heap must not be able to stop the watch over its lease. */
  private void beat(WorkerCore core) {
    try {
      threads.giveBackWaiting();
      core.beat();
    } catch (RuntimeException | Error e) {
      exit(1, "its heartbeat failed: " + e, true);
    }
  }

  private Dialler.Party partyOf(WorkerCore core) {
    return new Dialler.Party() {
      @Override
      public void attach(Peer line, Rendezvous.Address address, long epoch) {
        files.masterIsAt(address);
        core.attach(line, epoch);
      }

      @Override
      public void hear(Peer line, FromMaster message) {
        core.obey(line, message.getOrders());
      }

      @Override
      public void detach(Peer line) {
        core.detach(line);
      }
    };
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public void run(HeldAttempt attempt) {
    threads.run(attempt);
  }

  @Override
  public JobFolder folderOf(Launch launch) {
    return files.folderOf(
        launch.getAttempt().getJob(), launch.getJobPosition(), launch.getJobFilesList());
  }

  @Override
  public OptionalDouble idleCores() {
    return idle.sample();
  }

  @Override
  public void sweep(LiveJobs live) {
    threads.sweep(live);
    files.hear(live);
  }

  @Override
  public @Nullable Path logFolder() {
    return logFolder;
  }

  @Override
  public void exit(int status, String reason, boolean atOnce) {
    if (status != 0 || !atOnce || !threads.mayHeedCancellation()) {
      end(status, reason, atOnce);
    } else if (!threads.isCancelled()) {
      // Its master waits for the exit, and its beat goes on watching its lease.
      threads.cancel();
      Services.daemon(
              "grace",
              () -> {
                threads.awaitEnd(CANCELLATION_GRACE);
                end(status, reason, true);
              })
          .start();
    }
  }

  private void end(int status, String reason, boolean atOnce) {

    try {
      if (status != 0) {
        // The provider quotes the end of this stream in the reason for the exit.
        err.println("The worker exits because " + reason);
      }
      ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    } finally {
      if (atOnce) {
        Runtime.getRuntime().halt(status);
      } else if (exiting.compareAndSet(false, true)) {
        Services.daemon("exit", () -> System.exit(status)).start();
      }
    }
  }

  public static String stackTrace(Throwable error) {
    StringWriter text = new StringWriter();
    error.printStackTrace(new PrintWriter(text));
    return text.toString().stripTrailing();
  }
}

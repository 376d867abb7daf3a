package dev.reprise.cli;

import dev.reprise.engine.session.SessionSetting;
import java.time.Duration;
import picocli.CommandLine.Option;

/** The options of every session, on YARN or standalone. Call {@link #check} before reading them. */
final class SessionOptions extends KeyStoreOptions {
  @Option(
      names = "--min-workers",
      paramLabel = "N",
      description = "Workers that are kept without work. Default: ${DEFAULT-VALUE}.")
  int minWorkers = SessionSetting.DEFAULT_MIN_WORKERS;

  @Option(
      names = "--max-workers",
      paramLabel = "N",
      description = "The most workers at a time. Default: ${DEFAULT-VALUE}.")
  int maxWorkers = SessionSetting.DEFAULT_MAX_WORKERS;

  @Option(
      names = "--worker-idle",
      paramLabel = "TIME",
      converter = TimeConverter.class,
      description = "How long a worker above the minimum is kept without work. Default: 1m.")
  Duration workerIdle = SessionSetting.DEFAULT_WORKER_IDLE;

  @Option(
      names = "--idle-timeout",
      paramLabel = "TIME",
      converter = TimeConverter.class,
      description = "Ends the session after this long without a job, such as 30m. Default: never.")
  Duration idleTimeout = Duration.ZERO;

  @Option(
      names = "--retained-jobs",
      paramLabel = "N",
      description = "Finished jobs that the session answers for. Default: ${DEFAULT-VALUE}.")
  int retainedJobs = SessionSetting.DEFAULT_RETAINED_JOBS;

  @Override
  void check() {
    super.check();
    refuseIf(minWorkers < 0, "--min-workers cannot be negative");
    refuseIf(maxWorkers < 1, "--max-workers must be at least 1");
    refuseIf(
        minWorkers > maxWorkers,
        "--min-workers is " + minWorkers + ", which is more than --max-workers, " + maxWorkers);
    // A client may ask for its job's result only after the job has ended.
    refuseIf(retainedJobs < 1, "--retained-jobs must be at least 1");
  }
}

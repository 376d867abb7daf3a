package dev.reprise.recovery.debug;

import dev.reprise.proto.debug.Finding;
import dev.reprise.recovery.debug.JobDialect.Circumstances;
import dev.reprise.recovery.debug.JobDialect.Venue;

/** What to do about a cause: in the words of the job's dialect, or else in general ones. */
final class Advice {
  private Advice() {}

  static String onJob(JobView job, Finding.Cause cause) {
    return on(job, cause, new Circumstances(job.record.venue, "", false, ""));
  }

  /** A task that failed and then succeeded is mended as one that failed for good would be. */
  static String onStage(JobView job, Finding.Cause cause, StageRecord stage, String diagnostics) {
    return on(
        job,
        cause == Finding.Cause.FLAKY_TASK ? RootCause.namedIn(diagnostics).orElse(cause) : cause,
        new Circumstances(job.record.venue, stage.name(), stage.speculates, diagnostics));
  }

  private static String on(JobView job, Finding.Cause cause, Circumstances circumstances) {
    return job.record
        .dialect
        .advice(cause, circumstances)
        .orElseGet(() -> inGeneral(cause, circumstances));
  }

  private static String inGeneral(Finding.Cause cause, Circumstances circumstances) {
    boolean inSession = circumstances.venue() == Venue.SESSION;
    return switch (cause) {
      case FAILING_TASK, FAILING_SETUP -> "Mend the code or the input that the error names.";
      case FAILING_COMMIT -> "Mend what the error names, and clear the output before a new run.";
      case OUT_OF_MEMORY, GARBAGE_COLLECTION -> "Give the stage's workers more memory.";
      case TIMEOUT -> "Report progress more often, or raise the stage's timeout.";
      case BAD_NODE, SLOW_NODE -> "Check the node's disks and load, or take it out of the cluster.";
      case FLAKY_TASK -> "Mend what the error names: a retry only hides it.";
      case LOST_WORK -> "Find out why workers or nodes were lost. The master's log names each.";
      case SKEW -> "Spread the input more evenly over the tasks.";
      case STRAGGLER ->
          circumstances.speculates()
              ? "`reprise what-if` shows whether another policy would have started a twin sooner."
              : "Let the stage speculate. `reprise what-if --policy reprise` shows the gain.";
      case STARVED, FEW_WORKERS ->
          inSession
              ? "Allow more workers (--workers, or a session's --max-workers), or raise the job's priority if others had them."
              : "Give the job more workers, or smaller ones.";
      case MASTER_DOWN -> "The master's log says why it stopped.";
      case SLOW_COMMIT -> "Commit fewer files.";
      case SLOW_SHUFFLE, SPILLS -> "Pass less data between the stages.";
      case SLOW_START ->
          inSession
              ? "Run short jobs in a session that keeps workers warm, with --min-workers or --worker-idle."
              : "Run short jobs on workers that are up already.";
      case JOB_FAILED, JOB_KILLED, UNRECOGNIZED -> "";
    };
  }
}

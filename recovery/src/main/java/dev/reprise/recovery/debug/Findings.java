package dev.reprise.recovery.debug;

import dev.reprise.proto.debug.Finding;

/** The beginning that every finding has: its cause, and what to do about it. */
final class Findings {
  private Findings() {}

  /** The stage is empty for a finding about the whole job. */
  static Finding.Builder of(JobView job, Finding.Cause cause, String stage, String title) {
    return Finding.newBuilder()
        .setCause(cause)
        .setTitle(title)
        .setAdvice(job.record.dialect.advice(cause, stage).orElseGet(() -> adviceOn(cause)));
  }

  static Finding.Builder of(JobView job, Finding.Cause cause, Run run, String title) {
    return of(job, cause, run.stage.name(), title).setAttempt(run.id());
  }

  /** Under a second or a fiftieth of the job, it is noise. */
  static boolean matters(long millis, JobView job) {
    return millis >= Math.max(1_000, job.millis() / 50);
  }

  private static String adviceOn(Finding.Cause cause) {
    return switch (cause) {
      case FAILING_TASK, FAILING_SETUP -> "Mend the code or the input that the error names.";
      case FAILING_COMMIT -> "Mend what the error names, and clear the output before a new run.";
      case OUT_OF_MEMORY, GARBAGE_COLLECTION -> "Give the stage's workers more memory.";
      case TIMEOUT -> "Report progress more often, or raise the stage's timeout.";
      case BAD_NODE, SLOW_NODE -> "Check the node's disks and load, or take it out of the cluster.";
      case FLAKY_TASK -> "Mend what the error names: a retry only hides it.";
      case LOST_WORK -> "Run the job where its workers are not taken away.";
      case SKEW -> "Spread the input more evenly over the tasks.";
      case STRAGGLER ->
          "If the stage does not speculate, let it. `reprise what-if` tries other policies.";
      case STARVED, FEW_WORKERS -> "Give the job more workers, or smaller ones.";
      case MASTER_DOWN -> "The master's log says why it stopped.";
      case SLOW_COMMIT -> "Commit fewer files.";
      case SLOW_SHUFFLE, SPILLS -> "Pass less data between the stages.";
      case SLOW_START -> "Run short jobs on workers that are up already.";
      case JOB_FAILED, JOB_KILLED, UNRECOGNIZED -> "";
    };
  }
}

package dev.reprise.recovery.debug;

import dev.reprise.proto.debug.Finding;

/** The beginning that every finding has: its cause, and what to do about it. */
final class Findings {
  private Findings() {}

  static Finding.Builder ofJob(JobView job, Finding.Cause cause, String title) {
    return of(cause, title, Advice.onJob(job, cause));
  }

  static Finding.Builder of(JobView job, Finding.Cause cause, StageRecord stage, String title) {
    return of(cause, title, Advice.onStage(job, cause, stage, ""));
  }

  static Finding.Builder of(JobView job, Finding.Cause cause, Run run, String title) {
    return of(cause, title, Advice.onStage(job, cause, run.stage, run.diagnostics()))
        .setAttempt(run.id());
  }

  private static Finding.Builder of(Finding.Cause cause, String title, String advice) {
    return Finding.newBuilder().setCause(cause).setTitle(title).setAdvice(advice);
  }

  /** Under a second or a fiftieth of the job, it is noise. */
  static boolean matters(long millis, JobView job) {
    return millis >= Math.max(1_000, job.millis() / 50);
  }
}

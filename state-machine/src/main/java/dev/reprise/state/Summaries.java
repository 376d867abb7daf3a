package dev.reprise.state;

import dev.reprise.proto.AttemptCounts;
import dev.reprise.proto.JobState;
import dev.reprise.proto.JobSummary;
import dev.reprise.proto.LiveJobs;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.StageSummary;
import dev.reprise.proto.Summary;

/** State in a few figures, for people and scripts. */
public final class Summaries {
  private Summaries() {}

  public static boolean hasEnded(JobState state) {
    return state != JobState.PENDING && state != JobState.RUNNING;
  }

  /** Up to a submission, since only a synced position is never used again. */
  public static LiveJobs liveJobs(State state) {
    LiveJobs.Builder live = LiveJobs.newBuilder().setUpTo(state.lastSubmission());
    state.activeJobs().stream()
        .filter(job -> !job.isFinished())
        .forEach(job -> live.addJobs(job.submitPosition()));
    return live.build();
  }

  public static Summary of(State state) {
    Summary.Builder summary = Summary.newBuilder().setPosition(state.position).setTime(state.time);
    state.jobs().forEach(job -> summary.addJobs(of(job)));
    return summary.build();
  }

  public static JobSummary of(Job job) {
    JobSummary.Builder summary =
        JobSummary.newBuilder()
            .setId(job.id())
            .setName(job.spec.getName())
            .setState(job.state)
            .setReason(job.waitingFor.isEmpty() ? job.reason : "waiting for " + job.waitingFor)
            .setMasterRestarts(job.resumes);
    AttemptCounts.Builder attempts = AttemptCounts.newBuilder();
    for (Stage stage : job.stages()) {
      if (stage.role() == StageSpec.Role.WORK) {
        summary.addStages(
            StageSummary.newBuilder()
                .setName(stage.name())
                .setTasks(stage.spec().getTasks())
                .setSucceeded(stage.succeededTasks)
                .setFailed(stage.failedTasks));
        attempts
            .setSucceeded(attempts.getSucceeded() + stage.succeededAttempts)
            .setFailed(attempts.getFailed() + stage.failedAttempts)
            .setKilled(attempts.getKilled() + stage.killedAttempts)
            .setRunning(attempts.getRunning() + stage.runningAttempts);
      }
    }
    return summary.setAttempts(attempts).build();
  }

  public static AttemptCounts attemptsOf(Stage stage) {
    return AttemptCounts.newBuilder()
        .setSucceeded(stage.succeededAttempts)
        .setFailed(stage.failedAttempts)
        .setKilled(stage.killedAttempts)
        .setRunning(stage.runningAttempts)
        .build();
  }

  /** From 0 to 1. Failed tasks count only where the job tolerates them. */
  public static float progressOf(Stage stage) {
    int tasks = stage.spec().getTasks();
    if (tasks == 0) {
      return stage.open ? 1 : 0;
    }
    double done =
        stage.succeededTasks + Math.min(stage.failedTasks, stage.spec().getToleratedFailures());
    for (Attempt attempt : stage.attempts) {
      // A task with a twin counts once, by whichever is further on.
      if (attempt.equals(attempt.task().oldestRunning())) {
        done += furthestProgressOf(attempt.task());
      }
    }
    return (float) Math.min(1, done / tasks);
  }

  private static float furthestProgressOf(Task task) {
    float furthest = 0;
    for (Attempt attempt : task.attempts) {
      if (attempt.running && !attempt.isCleanup()) {
        furthest = Math.max(furthest, attempt.progress);
      }
    }
    return furthest;
  }
}

package dev.reprise.decide;

import dev.reprise.proto.AttemptFailed;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptKilled;
import dev.reprise.proto.AttemptReport;
import dev.reprise.proto.AttemptStopped;
import dev.reprise.proto.AttemptStopped.Evidence;
import dev.reprise.proto.AttemptSucceeded;
import dev.reprise.proto.CounterValues;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.StopAttempt;
import dev.reprise.proto.TaskFailed;
import dev.reprise.proto.TaskSucceeded;
import dev.reprise.state.Attempt;
import dev.reprise.state.Events;
import dev.reprise.state.Stage;
import dev.reprise.state.Task;

/** How attempts end, and what that means for their tasks. */
record AttemptRules(Decision decision) {
  void succeed(Attempt attempt, AttemptReport held, CounterValues counters) {
    AttemptSucceeded.Builder succeeded =
        AttemptSucceeded.newBuilder()
            .setAttempt(attempt.id())
            .setStatus(held.getStatus())
            .setSize(newSize(attempt, held));
    if (counters.getIdsCount() > 0) {
      succeeded.setCounters(counters);
    }
    decision.emit(Event.newBuilder().setAttemptSucceeded(succeeded));
    if (!attempt.isCleanup()) {
      decision.emit(
          Event.newBuilder()
              .setTaskSucceeded(
                  TaskSucceeded.newBuilder()
                      .setAttempt(attempt.id())
                      .setNode(attempt.node())
                      .setResult(held.getResult())));
      interruptAll(attempt.task(), "another attempt has succeeded");
    }
  }

  /** Zero, which takes no room in an event, unless it is news and of use. */
  static long newSize(Attempt attempt, AttemptReport held) {
    return attempt.stage().speculates() && held.getSize() != attempt.pace().getSize()
        ? Math.max(0, held.getSize())
        : 0;
  }

  void fail(Attempt attempt, String reason, boolean forbidsRetry) {
    decision.emit(
        Event.newBuilder()
            .setAttemptFailed(
                AttemptFailed.newBuilder().setAttempt(attempt.id()).setReason(reason)));
    if (!attempt.isCleanup()) {
      failTaskIfSpent(attempt.task(), reason, forbidsRetry);
    }
  }

  /**
   * At a user's wish. Of an attempt that has succeeded, only output that is still needed can go.
   */
  void stop(StopAttempt command) {
    AttemptId id = command.getAttempt();
    Task task = decision.state().task(id);
    Attempt attempt = decision.state().attempt(id);
    if (task == null
        || task.stage().role() != StageSpec.Role.WORK
        || id.getNumber() >= task.nextNumber()) {
      decision.refuse("there is no such attempt");
    } else if (attempt != null && attempt.isRunning()) {
      interrupt(attempt, command.getFails(), command.getReason());
    } else if (!new OutputRules(decision).discard(id, command.getReason(), command.getFails())) {
      decision.refuse("it has ended already");
    }
  }

  /** Gives a running attempt its verdict from outside. Only its worker's exit can stop it. */
  void interrupt(Attempt attempt, boolean blamed, String reason) {
    end(attempt, blamed, reason);
    new WorkerRules(decision)
        .retire(attempt.worker(), Events.describe(attempt.id()) + " must stop");
  }

  /** In the decision that ends the task, so that no crash can come between the two. */
  void interruptAll(Task task, String reason) {
    for (Attempt attempt : task.attempts()) {
      if (attempt.isRunning() && !attempt.isCleanup()) {
        interrupt(attempt, false, reason);
      }
    }
  }

  void end(Attempt attempt, boolean blamed, String reason) {
    if (blamed) {
      fail(attempt, reason, false);
    } else {
      decision.emit(
          Event.newBuilder()
              .setAttemptKilled(
                  AttemptKilled.newBuilder().setAttempt(attempt.id()).setReason(reason)));
    }
  }

  void stopped(Attempt attempt, Evidence evidence) {
    boolean needsCleanup =
        evidence != Evidence.REPORTED
            && attempt.stage().spec().getCleansUp()
            && !attempt.isCleanup()
            && !attempt.stage().job().isCleanupAbandoned();
    decision.emit(
        Event.newBuilder()
            .setAttemptStopped(
                AttemptStopped.newBuilder()
                    .setAttempt(attempt.id())
                    .setEvidence(evidence)
                    .setNeedsCleanup(needsCleanup)));
  }

  void failTaskIfSpent(Task task, String lastFailure, boolean forbidsRetry) {
    Stage stage = task.stage();
    if (!forbidsRetry && task.failures() < stage.spec().getMaxAttempts()) {
      return;
    }
    String name =
        stage.role() == StageSpec.Role.WORK
            ? stage.name() + " task " + task.index()
            : "the job's " + stage.name();
    String times = task.failures() > 1 ? " " + task.failures() + " times" : "";
    String reason = name + " failed" + times + ": " + lastFailure;
    decision.emit(
        Event.newBuilder()
            .setTaskFailed(TaskFailed.newBuilder().setTask(task.id()).setReason(reason)));
    interruptAll(task, "its task has failed");
    if (stage.role() != StageSpec.Role.WORK
        || stage.failedTasks() > stage.spec().getToleratedFailures()) {
      new JobRules(decision).stop(stage.job(), JobState.FAILED, reason);
    }
  }
}

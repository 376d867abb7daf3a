package dev.reprise.state;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Event;
import org.jspecify.annotations.Nullable;

/** Hands each event to the state machine that it moves. */
final class Applier {
  private final State state;
  private final JobApplier jobs;
  private final AttemptApplier attempts;
  private final WorkerApplier workers;

  Applier(State state) {
    this.state = state;
    jobs = new JobApplier(state);
    attempts = new AttemptApplier(state);
    workers = new WorkerApplier(state);
  }

  void apply(Event event) {
    check(event.getPosition() > state.position, "its position is not after the last one");
    check(event.getTime() >= state.time, "its time is before the last one");
    if (state.isIdle()) {
      state.lastTick = event.getTime();
    }
    long gap = event.getTime() - state.time;
    state.position = event.getPosition();
    state.time = event.getTime();
    transition(event, gap);
  }

  /** Without a default, so that Error Prone finds an event that is not handled. */
  private void transition(Event event, long gap) {
    switch (event.getKindCase()) {
      case MASTER_STARTED -> {
        pause(gap);
        state.masterPosition = state.position;
        workers.detachAll();
      }
      case TICKED -> pause(event.getTicked().getStalledMillis());
      case NODES_COUNTED -> state.clusterNodes = event.getNodesCounted().getNodes();
      case JOB_RESET -> jobs.apply(event.getJobReset());
      case JOB_SUBMITTED -> jobs.apply(event.getJobSubmitted());
      case JOB_STARTED -> jobs.apply(event.getJobStarted());
      case JOB_RESUMED -> jobs.apply(event.getJobResumed());
      case JOB_WAITING -> jobs.apply(event.getJobWaiting());
      case JOB_STOPPING -> jobs.apply(event.getJobStopping());
      case CLEANUP_ABANDONED -> jobs.apply(event.getCleanupAbandoned());
      case JOB_FINISHED -> jobs.apply(event.getJobFinished());
      case JOB_ARCHIVED -> jobs.apply(event.getJobArchived());
      case JOB_RELEASED -> jobs.apply(event.getJobReleased());
      case JOB_FORGOTTEN -> jobs.apply(event.getJobForgotten());
      case COUNTERS_DECLARED -> jobs.apply(event.getCountersDeclared());
      case STAGE_OPENED -> jobs.apply(event.getStageOpened());
      case TASK_SUCCEEDED -> jobs.apply(event.getTaskSucceeded());
      case TASK_FAILED -> jobs.apply(event.getTaskFailed());
      case TASK_REOPENED -> jobs.apply(event.getTaskReopened());
      case TASK_RESTORED -> jobs.apply(event.getTaskRestored());
      case ATTEMPT_STARTED -> attempts.apply(event.getAttemptStarted());
      case ATTEMPT_ADOPTED -> attempts.apply(event.getAttemptAdopted());
      case ATTEMPT_PROGRESSED -> attempts.apply(event.getAttemptProgressed());
      case COMMIT_GRANTED -> attempts.apply(event.getCommitGranted());
      case ATTEMPT_SUCCEEDED -> attempts.apply(event.getAttemptSucceeded());
      case ATTEMPT_FAILED -> attempts.apply(event.getAttemptFailed());
      case ATTEMPT_KILLED -> attempts.apply(event.getAttemptKilled());
      case ATTEMPT_STOPPED -> attempts.apply(event.getAttemptStopped());
      case TWIN_QUEUED -> attempts.apply(event.getTwinQueued());
      case TWIN_WITHDRAWN -> attempts.apply(event.getTwinWithdrawn());
      case WORKER_LAUNCHED -> workers.apply(event.getWorkerLaunched());
      case WORKER_ATTACHED -> workers.apply(event.getWorkerAttached());
      case WORKER_DETACHED -> workers.apply(event.getWorkerDetached());
      case WORKER_RETIRED -> workers.apply(event.getWorkerRetired());
      case WORKER_LOST -> workers.apply(event.getWorkerLost());
      case KIND_NOT_SET -> throw new IllegalStateException("its kind is unknown");
    }
  }

  private void pause(long millis) {
    state.pausedMillis += millis;
    state.lastTick = state.time;
    if (millis > 0) {
      state.activeJobs.forEach(
          job -> job.attempts().forEach(attempt -> Paces.addUnseenWork(attempt, millis)));
    }
  }

  static void check(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalStateException(otherwise);
    }
  }

  static <T> T known(@Nullable T found, Object name) {
    if (found == null) {
      String shown = name instanceof AttemptId id ? Events.describe(id) : name.toString();
      throw new IllegalStateException("it names " + shown + ", which is unknown");
    }
    return found;
  }
}

package dev.reprise.state;

import static java.util.Objects.requireNonNull;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Event;
import org.jspecify.annotations.Nullable;

/** What an event is about. */
public final class Events {
  private Events() {}

  /** The id of the event's job; empty for events of the master and of workers. */
  public static String jobOf(Event event) {
    return switch (event.getKindCase()) {
      case JOB_SUBMITTED -> event.getJobSubmitted().getSpec().getId();
      case JOB_STARTED -> event.getJobStarted().getJob();
      case JOB_RESUMED -> event.getJobResumed().getJob();
      case JOB_RESET -> event.getJobReset().getJob();
      case JOB_WAITING -> event.getJobWaiting().getJob();
      case JOB_STOPPING -> event.getJobStopping().getJob();
      case CLEANUP_ABANDONED -> event.getCleanupAbandoned().getJob();
      case JOB_FINISHED -> event.getJobFinished().getJob();
      case JOB_ARCHIVED -> event.getJobArchived().getJob();
      case JOB_RELEASED -> event.getJobReleased().getJob();
      case JOB_FORGOTTEN -> event.getJobForgotten().getJob();
      case COUNTERS_DECLARED -> event.getCountersDeclared().getJob();
      case STAGE_OPENED -> event.getStageOpened().getJob();
      case TASK_SUCCEEDED -> event.getTaskSucceeded().getAttempt().getJob();
      case TASK_FAILED -> event.getTaskFailed().getTask().getJob();
      case TASK_REOPENED -> event.getTaskReopened().getTask().getJob();
      case TASK_RESTORED -> event.getTaskRestored().getTask().getJob();
      case ATTEMPT_STARTED,
          ATTEMPT_ADOPTED,
          ATTEMPT_PROGRESSED,
          COMMIT_GRANTED,
          ATTEMPT_SUCCEEDED,
          ATTEMPT_FAILED,
          ATTEMPT_KILLED,
          ATTEMPT_STOPPED,
          TWIN_QUEUED,
          TWIN_WITHDRAWN ->
          requireNonNull(attemptOf(event)).getJob();
      case MASTER_STARTED,
          NODES_COUNTED,
          TICKED,
          WORKER_LAUNCHED,
          WORKER_ATTACHED,
          WORKER_DETACHED,
          WORKER_RETIRED,
          WORKER_LOST,
          KIND_NOT_SET ->
          "";
    };
  }

  /** The attempt whose transition the event is, if it is one. */
  public static @Nullable AttemptId attemptOf(Event event) {
    return switch (event.getKindCase()) {
      case ATTEMPT_STARTED -> event.getAttemptStarted().getAttempt();
      case ATTEMPT_ADOPTED -> event.getAttemptAdopted().getAttempt();
      case ATTEMPT_PROGRESSED -> event.getAttemptProgressed().getAttempt();
      case COMMIT_GRANTED -> event.getCommitGranted().getAttempt();
      case ATTEMPT_SUCCEEDED -> event.getAttemptSucceeded().getAttempt();
      case ATTEMPT_FAILED -> event.getAttemptFailed().getAttempt();
      case ATTEMPT_KILLED -> event.getAttemptKilled().getAttempt();
      case ATTEMPT_STOPPED -> event.getAttemptStopped().getAttempt();
      case TWIN_QUEUED -> event.getTwinQueued().getAttempt();
      case TWIN_WITHDRAWN -> event.getTwinWithdrawn().getAttempt();
      default -> null;
    };
  }

  /** The worker whose transition the event is; empty if it is none. */
  public static String workerOf(Event event) {
    return switch (event.getKindCase()) {
      case WORKER_LAUNCHED -> event.getWorkerLaunched().getWorker();
      case WORKER_ATTACHED -> event.getWorkerAttached().getWorker();
      case WORKER_DETACHED -> event.getWorkerDetached().getWorker();
      case WORKER_RETIRED -> event.getWorkerRetired().getWorker();
      case WORKER_LOST -> event.getWorkerLost().getWorker();
      default -> "";
    };
  }

  /** The pool that a worker's launch or attachment names; empty for any other event. */
  public static String poolOf(Event event) {
    return event.hasWorkerLaunched()
        ? event.getWorkerLaunched().getPool()
        : event.getWorkerAttached().getPool();
  }

  /** Names an attempt for people, as in "map 3 attempt 0". */
  public static String describe(AttemptId id) {
    String name = id.getStage() + " " + id.getTask() + " attempt " + id.getNumber();
    return id.getCleanup() ? "clean-up of " + name : name;
  }
}

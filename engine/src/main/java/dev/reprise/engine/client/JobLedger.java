package dev.reprise.engine.client;

import static java.util.Objects.requireNonNull;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptProgressed;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.TaskId;
import dev.reprise.proto.TaskReopened;
import dev.reprise.proto.WorkerLaunched;
import dev.reprise.state.Events;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What events say of a job beyond its state: every attempt, and the masters and nodes it had. */
public final class JobLedger {
  /** An attempt, with the verdict that it had when it ended. */
  public record Ending(AttemptRecord attempt, JobState verdict) {}

  private final Map<String, Map<Integer, TaskRecord>> tasks = new HashMap<>();
  private final List<Ending> endings = new ArrayList<>();
  private final List<Event> masters = new ArrayList<>();
  private final Map<String, WorkerLaunched> nodes = new HashMap<>();
  private final Set<String> workStages = new HashSet<>();

  JobLedger() {}

  /** Of the work stages, in order, and without clean-ups. */
  public List<Ending> endings() {
    return Collections.unmodifiableList(endings);
  }

  /** The tasks of a stage that have been started, by index. */
  public Map<Integer, TaskRecord> tasks(String stage) {
    return Collections.unmodifiableMap(tasks.getOrDefault(stage, Map.of()));
  }

  public @Nullable AttemptRecord attempt(AttemptId id) {
    TaskRecord task = tasks(id.getStage()).get(id.getTask());
    return task == null ? null : task.attempt(id.getNumber());
  }

  /** The start of each master, if the ledger has been shown more than the job's own events. */
  public List<Event> masters() {
    return Collections.unmodifiableList(masters);
  }

  /** Likewise, some launch on the node, for what it says of the node. */
  public WorkerLaunched launchOn(String node) {
    return nodes.getOrDefault(node, WorkerLaunched.getDefaultInstance());
  }

  void accept(Event event) {
    AttemptId id = Events.attemptOf(event);
    if (id != null) {
      if (!id.getCleanup()) {
        acceptOfAttempt(id, event);
      }
      return;
    }
    switch (event.getKindCase()) {
      case MASTER_STARTED -> masters.add(event);
      case WORKER_LAUNCHED ->
          nodes.put(event.getWorkerLaunched().getNode(), event.getWorkerLaunched());
      case JOB_SUBMITTED ->
          event.getJobSubmitted().getSpec().getStagesList().stream()
              .filter(stage -> stage.getRole() == StageSpec.Role.WORK)
              .forEach(stage -> workStages.add(stage.getName()));
      case TASK_SUCCEEDED ->
          known(event.getTaskSucceeded().getAttempt()).result =
              event.getTaskSucceeded().getResult();
      case TASK_REOPENED -> {
        TaskReopened reopened = event.getTaskReopened();
        revise(
            task(reopened.getTask()),
            reopened.getCountsAsFailure() ? JobState.FAILED : JobState.KILLED,
            reopened.getReason());
      }
      case TASK_RESTORED -> revise(task(event.getTaskRestored().getTask()), JobState.SUCCEEDED, "");
      case JOB_RESET ->
          tasks.values().stream()
              .flatMap(stage -> stage.values().stream())
              .forEach(
                  task -> {
                    revise(task, JobState.KILLED, event.getJobReset().getReason());
                    task.success = null;
                  });
      default -> {}
    }
  }

  private void acceptOfAttempt(AttemptId id, Event event) {
    TaskRecord task =
        tasks
            .computeIfAbsent(id.getStage(), stage -> new HashMap<>())
            .computeIfAbsent(id.getTask(), index -> new TaskRecord());
    switch (event.getKindCase()) {
      case ATTEMPT_STARTED ->
          task.attempts.add(new AttemptRecord(event.getAttemptStarted(), event.getTime()));
      case ATTEMPT_PROGRESSED -> {
        AttemptProgressed progressed = event.getAttemptProgressed();
        AttemptRecord attempt = known(id);
        attempt.progress = progressed.getProgress();
        attempt.status = progressed.getStatus();
        if (progressed.hasCounters()) {
          attempt.counters = progressed.getCounters();
        }
      }
      case ATTEMPT_SUCCEEDED -> {
        AttemptRecord attempt = end(id, JobState.SUCCEEDED, "", event.getTime());
        attempt.progress = 1;
        attempt.status = event.getAttemptSucceeded().getStatus();
        attempt.counters = event.getAttemptSucceeded().getCounters();
        task.success = attempt;
      }
      case ATTEMPT_FAILED ->
          end(id, JobState.FAILED, event.getAttemptFailed().getReason(), event.getTime());
      case ATTEMPT_KILLED ->
          end(id, JobState.KILLED, event.getAttemptKilled().getReason(), event.getTime());
      default -> {}
    }
  }

  private AttemptRecord end(AttemptId id, JobState verdict, String reason, long time) {
    AttemptRecord attempt = known(id);
    attempt.verdict = verdict;
    attempt.reason = reason;
    attempt.endTime = time;
    if (workStages.contains(id.getStage())) {
      endings.add(new Ending(attempt, verdict));
    }
    return attempt;
  }

  private static void revise(TaskRecord task, JobState verdict, String reason) {
    if (task.success != null) {
      task.success.verdict = verdict;
      task.success.reason = reason;
    }
  }

  private AttemptRecord known(AttemptId id) {
    return requireNonNull(attempt(id));
  }

  private TaskRecord task(TaskId id) {
    return requireNonNull(tasks(id.getStage()).get(id.getTask()));
  }
}

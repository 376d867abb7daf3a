package dev.reprise.engine.client;

import static java.util.Objects.requireNonNull;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.CounterValues;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import dev.reprise.state.Events;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a job's events say beyond its state: counters, and how each attempt ended. */
public final class JobLedger {
  /**
   * An attempt that has a verdict.
   *
   * @param verdict SUCCEEDED, FAILED or KILLED
   */
  public record Ending(
      AttemptId attempt, JobState verdict, String reason, long startTime, long endTime) {}

  /** When a task first started and last ended an attempt, and its latest counters. */
  public static final class TaskRecord {
    private long startTime;
    private long endTime;
    private CounterValues counters = CounterValues.getDefaultInstance();
    private CounterValues successCounters = CounterValues.getDefaultInstance();

    public long startTime() {
      return startTime;
    }

    public long endTime() {
      return endTime;
    }

    public CounterValues counters() {
      return counters;
    }
  }

  private final Map<String, Map<Integer, TaskRecord>> tasks = new HashMap<>();
  private final Map<String, Long> startTimes = new HashMap<>();
  private final List<Ending> endings = new ArrayList<>();

  JobLedger() {}

  /** In order, and without clean-ups. */
  public List<Ending> endings() {
    return Collections.unmodifiableList(endings);
  }

  /** The tasks of a stage that have been started, by index. */
  public Map<Integer, TaskRecord> tasks(String stage) {
    return Collections.unmodifiableMap(tasks.getOrDefault(stage, Map.of()));
  }

  void accept(Event event) {
    AttemptId id = Events.attemptOf(event);
    if (id == null || id.getCleanup()) {
      return;
    }
    TaskRecord task =
        tasks
            .computeIfAbsent(id.getStage(), stage -> new HashMap<>())
            .computeIfAbsent(id.getTask(), index -> new TaskRecord());
    switch (event.getKindCase()) {
      case ATTEMPT_STARTED -> {
        startTimes.put(Events.describe(id), event.getTime());
        task.startTime = task.startTime == 0 ? event.getTime() : task.startTime;
      }
      case ATTEMPT_PROGRESSED -> {
        if (event.getAttemptProgressed().hasCounters()) {
          task.counters = event.getAttemptProgressed().getCounters();
        }
      }
      case ATTEMPT_SUCCEEDED -> {
        task.successCounters = event.getAttemptSucceeded().getCounters();
        end(task, id, JobState.SUCCEEDED, "", event.getTime());
      }
      case ATTEMPT_FAILED ->
          end(task, id, JobState.FAILED, event.getAttemptFailed().getReason(), event.getTime());
      case ATTEMPT_KILLED ->
          end(task, id, JobState.KILLED, event.getAttemptKilled().getReason(), event.getTime());
      default -> {}
    }
  }

  /** Each task counts once: by its latest success, never by an attempt that was given up. */
  private void end(TaskRecord task, AttemptId id, JobState verdict, String reason, long time) {
    task.counters = task.successCounters;
    task.endTime = time;
    endings.add(
        new Ending(
            id, verdict, reason, requireNonNull(startTimes.remove(Events.describe(id))), time));
  }
}

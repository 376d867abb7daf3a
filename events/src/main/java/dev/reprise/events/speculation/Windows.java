package dev.reprise.events.speculation;

import dev.reprise.decide.Twins;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Event;
import dev.reprise.state.Attempt;
import dev.reprise.state.Events;
import dev.reprise.state.Job;
import dev.reprise.state.Stage;
import dev.reprise.state.State;
import dev.reprise.state.Task;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Slides a window over each running attempt. It holds nothing else; the rest is in the state. */
final class Windows {
  /**
   * The stages that speculate, after one tick.
   *
   * @param isFirst whether a new master has started since the tick before
   */
  record Closed(boolean isFirst, Set<String> activeJobs, List<StageWindow> stages) {}

  private final State state;
  private final IdentityHashMap<Attempt, Trail> trails = new IdentityHashMap<>();

  Windows(State state) {
    this.state = state;
  }

  /** Takes the events up to and with a tick, which must be the last that the state has applied. */
  Closed close(List<Event> events) {
    boolean isFirst = events.stream().anyMatch(Event::hasMasterStarted);
    // No rate holds across an outage. A new master thus starts from just what a replay has here.
    if (isFirst || events.get(events.size() - 1).getTicked().getStalledMillis() > 0) {
      trails.clear();
    } else {
      events.forEach(this::record);
    }

    List<StageWindow> stages = new ArrayList<>();
    Set<String> jobs = new HashSet<>();
    for (Job job : state.activeJobs()) {
      jobs.add(job.id());
      for (Stage stage : job.stages()) {
        if (stage.speculates() && stage.runningAttempts() > 0 && !job.hasVerdict()) {
          stages.add(observe(stage));
        }
      }
    }
    trails.values().removeIf(trail -> trail.window != state.position());
    return new Closed(isFirst, jobs, stages);
  }

  private void record(Event event) {
    AttemptId id = Events.attemptOf(event);
    Attempt attempt = id == null ? null : state.attempt(id);
    if (attempt == null || !attempt.stage().speculates()) {
      return;
    }
    long time = event.getTime() - state.time() + state.activeTime();
    Trail trail = trails.get(attempt);
    if (event.hasAttemptStarted()) {
      trails.put(attempt, new Trail(time, 0));
    } else if (trail != null) {
      trail.add(time, event.getAttemptProgressed().getProgress(), attempt.pace().getWorkingSince());
    }
  }

  private StageWindow observe(Stage stage) {
    List<Observation> running = new ArrayList<>(stage.runningAttempts());
    for (Attempt attempt : stage.attempts()) {
      Task task = attempt.task();
      if (attempt.equals(task.oldestRunning())) {
        Attempt twin =
            task.runningAttempts() == 1
                ? null
                : task.attempts().stream()
                    .filter(other -> other.isRunning() && !other.isCleanup())
                    .toList()
                    .get(1);
        running.add(observe(attempt, twin == null ? null : observe(twin, null)));
      }
    }

    return new StageWindow(
        state.position(),
        state.activeTime(),
        stage.job().id(),
        stage.spec(),
        stage.succeededTasks(),
        stage.readyCount(),
        stage.lacksInput(),
        Twins.room(stage),
        stage.runtimes(),
        running);
  }

  private Observation observe(Attempt attempt, @Nullable Observation twin) {
    Trail trail = trails.get(attempt);
    if (trail == null || attempt.awaitsAdoption()) {
      trail = new Trail(attempt.pace().getAdvancedAt(), attempt.progress());
      trails.put(attempt, trail);
    }
    trail.window = state.position();
    return new Observation(
        attempt.id(),
        attempt.startedAt(),
        attempt.since(),
        attempt.progress(),
        attempt.pace(),
        trail.rate(),
        twin,
        attempt.queuedTwin() != null,
        attempt.task().nextNumber() > attempt.id().getNumber() + 1,
        attempt.task().grantHolder() != null,
        attempt.awaitsAdoption());
  }
}

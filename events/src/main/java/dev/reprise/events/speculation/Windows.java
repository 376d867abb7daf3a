package dev.reprise.events.speculation;

import dev.reprise.decide.Twins;
import dev.reprise.proto.Event;
import dev.reprise.state.Attempt;
import dev.reprise.state.Job;
import dev.reprise.state.Stage;
import dev.reprise.state.State;
import dev.reprise.state.Task;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Slides a window over each running attempt. It holds nothing else; the rest is in the state. */
final class Windows {
  /**
   * The stages that speculate, after one tick.
   *
   * @param isFirst whether a new master has started since the tick before
   */
  record Closed(boolean isFirst, Set<String> activeJobs, List<StageWindow> stages) {}

  private final State state;
  private Map<Attempt, Trail> trails = new IdentityHashMap<>();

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
      events.stream().filter(Event::hasAttemptProgressed).forEach(this::record);
    }
    Map<Attempt, Trail> kept = new IdentityHashMap<>(trails.size());
    List<StageWindow> stages = new ArrayList<>();
    Set<String> jobs = new HashSet<>();
    for (Job job : state.activeJobs()) {
      jobs.add(job.id());
      for (Stage stage : job.stages()) {
        if (stage.speculates() && stage.runningAttempts() > 0 && !job.hasVerdict()) {
          stages.add(observe(stage, kept));
        }
      }
    }
    trails = kept;
    return new Closed(isFirst, jobs, stages);
  }

  private void record(Event event) {
    Attempt attempt = state.attempt(event.getAttemptProgressed().getAttempt());
    Trail trail = attempt == null ? null : trails.get(attempt);
    if (attempt != null && trail != null) {
      trail.add(
          event.getTime() - state.time() + state.activeTime(),
          event.getAttemptProgressed().getProgress(),
          attempt.pace().getWorkingSince());
    }
  }

  private StageWindow observe(Stage stage, Map<Attempt, Trail> kept) {
    List<Observation> running = new ArrayList<>(stage.runningAttempts());
    for (Attempt attempt : stage.attempts()) {
      if (!attempt.isRunning() || attempt.isCleanup()) {
        continue;
      }
      Trail trail = trails.get(attempt);
      trail =
          trail == null || attempt.awaitsAdoption()
              ? new Trail(attempt.pace().getAdvancedAt(), attempt.progress())
              : trail;
      kept.put(attempt, trail);
      Task task = attempt.task();
      if (attempt.equals(task.oldestRunning())) {
        Observation.Twin twin =
            task.runningAttempts() > 1
                ? Observation.Twin.RUNNING
                : attempt.queuedTwin() != null ? Observation.Twin.QUEUED : Observation.Twin.NONE;
        running.add(
            new Observation(
                attempt.id(),
                attempt.startedAt(),
                attempt.since(),
                attempt.progress(),
                attempt.pace(),
                trail.rate(),
                twin,
                task.grantHolder() != null,
                attempt.awaitsAdoption()));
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
}

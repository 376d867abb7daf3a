package dev.reprise.engine.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.engine.master.MasterLoop;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptKilled;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import dev.reprise.proto.Snapshot;
import dev.reprise.recovery.Folder;
import dev.reprise.recovery.History;
import dev.reprise.state.Events;
import dev.reprise.state.Job;
import dev.reprise.state.Snapshots;
import dev.reprise.state.State;
import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** Holds a run to the promises. It sees only what an outside observer could. */
final class Checker {
  private final NavigableMap<Long, Event> published = new TreeMap<>();
  private final NavigableMap<Long, Snapshot> states = new TreeMap<>();
  private final Set<String> launched = new HashSet<>();
  private final Map<String, Integer> launchesByTask = new TreeMap<>();
  private final Map<String, Set<String>> yieldsByTask = new TreeMap<>();
  private final Set<String> finishedJobs = new HashSet<>();
  private final Set<String> archivedJobs = new HashSet<>();
  private long promisedUpTo;
  private int failedStarts;
  private Throwable failure;

  /** For faults that surface where an exception would be swallowed. */
  void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
  }

  boolean hasFailed() {
    return failure != null;
  }

  boolean isArchived(SimJob job) {
    return archivedJobs.contains(job.id());
  }

  void published(Event event) {
    Event other = published.put(event.getPosition(), event);
    if (other != null && !other.equals(event)) {
      fail(
          new AssertionError(
              "two masters acted on different events at position " + event.getPosition()));
    }
    switch (event.getKindCase()) {
      case JOB_SUBMITTED, JOB_STOPPING, COMMIT_GRANTED, JOB_FINISHED ->
          promisedUpTo = Math.max(promisedUpTo, event.getPosition());
      case JOB_ARCHIVED -> archivedJobs.add(event.getJobArchived().getJob());
      default -> {}
    }
    if (event.hasJobFinished()) {
      finishedJobs.add(event.getJobFinished().getJob());
    }
  }

  /** Only a power cut may undo events, and none up to the last that was promised to survive one. */
  void powerWasCut() {
    published.tailMap(promisedUpTo, false).clear();
    states.tailMap(promisedUpTo, false).clear();
    archivedJobs.clear();
    published.values().stream()
        .filter(Event::hasJobArchived)
        .forEach(event -> archivedJobs.add(event.getJobArchived().getJob()));
  }

  void sawLive(Snapshot state) {
    states.put(state.getPosition(), state);
  }

  /** A state restored from a snapshot and a tail must equal a replay from the start. */
  void recovered(State state) {
    sawLive(Snapshots.take(state));
    state.jobs().stream().filter(Job::isArchived).forEach(job -> archivedJobs.add(job.id()));
  }

  void launched(AttemptId id) {
    if (!id.getCleanup()) {
      if (!launched.add(id.getJob() + " " + Events.describe(id))) {
        fail(new AssertionError(Events.describe(id) + " was run twice"));
      }
      launchesByTask.merge(World.taskOf(id), 1, Integer::sum);
    }
  }

  void acts(AttemptId id) {
    if (finishedJobs.contains(id.getJob())) {
      fail(new AssertionError(Events.describe(id) + " commits after its job has finished"));
    }
  }

  /** Checks the journal against all that was seen, and returns the state that it holds. */
  State checkJournal(Folder folder, Tally tally) throws IOException {
    if (failure != null) {
      throw new AssertionError(failure);
    }
    State state = new State();
    try (History history = History.ofJournal(folder, 0)) {
      for (Event event = history.next(); event != null; event = history.next()) {
        state.apply(event);
        tally.count(event);
        noteYield(event.getAttemptKilled());
        failedStarts += event.getWorkerLost().getFailedToStart() ? 1 : 0;
        Event seen = published.remove(event.getPosition());
        if (seen != null && !seen.equals(event)) {
          throw new AssertionError("an event that was acted on has been replaced: " + seen);
        }
        Snapshot live = states.get(event.getPosition());
        if (live != null && !live.equals(Snapshots.take(state))) {
          assertThat(Snapshots.take(state)).as("the replayed state").isEqualTo(live);
        }
      }
    }
    assertThat(published.keySet())
        .as("events that were acted on, but are not in the journal")
        .isEmpty();
    return state;
  }

  private void noteYield(AttemptKilled kill) {
    if (kill.getReason().matches("it was preempted .* of job-\\d+")) {
      yieldsByTask
          .computeIfAbsent(World.taskOf(kill.getAttempt()), task -> new HashSet<>())
          .add(kill.getReason());
    }
  }

  /** A job's own history is made of the events from its submission on. */
  void checkIsKept(MasterLoop.FinishedJob job, Folder folder) {
    try (History history = History.ofJournal(folder, job.submitPosition() - 1)) {
      assertThat(history.next().getJobSubmitted().getSpec().getId()).isEqualTo(job.id());
    } catch (IOException | AssertionError e) {
      fail(e);
    }
  }

  /** The base and the segments after it must add up to what the whole journal does. */
  void checkWhatIsLeft(Folder folder, State whole) throws IOException {
    try (History history = History.ofJournal(folder)) {
      if (history.start() > 0) {
        assertThat(Snapshots.take(history.replay(history.startingState(), Long.MAX_VALUE)))
            .as("the state replayed from the base")
            .isEqualTo(Snapshots.take(whole));
      }
    }
  }

  void checkOutcome(SimJob job, Job ended, World world) {
    assertThat(ended.isFinished()).as("%s has finished", job.id()).isTrue();
    if (ended.state() == JobState.SUCCEEDED) {
      assertThat(job.killAcknowledged)
          .as("a kill was acknowledged, yet the job succeeded")
          .isFalse();
      assertThat(world.hasBegun(World.taskOf(job.id(), SimJob.ABORT, 0)))
          .as("the job was aborted, yet succeeded")
          .isFalse();
      job.expectedOutput()
          .forEach(
              (task, value) ->
                  assertThat(world.committed(task)).as("the output of %s", task).isEqualTo(value));
    } else {
      assertThat(ended.reason()).isNotEmpty();
      boolean mayFail = job.mayFail || failedStarts >= 4;
      assertThat(ended.state() == JobState.KILLED ? job.wantsKill : mayFail)
          .as("there was cause for: %s", ended.reason())
          .isTrue();
      assertThat(
              ended.state() == JobState.KILLED
                  && world.hasBegun(World.taskOf(job.id(), SimJob.COMMIT, 0)))
          .as("the job was killed, yet committed")
          .isFalse();
    }
  }

  /** But a consumer that only waits may make room, once for each stage of another job. */
  void checkNothingWasRerun() {
    assertThat(launchesByTask)
        .as("attempts by task, after faults of masters alone")
        .allSatisfy(
            (task, attempts) ->
                assertThat(attempts)
                    .as(task)
                    .isEqualTo(1 + yieldsByTask.getOrDefault(task, Set.of()).size()));
  }
}

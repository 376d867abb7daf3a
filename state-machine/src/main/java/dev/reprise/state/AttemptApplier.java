package dev.reprise.state;

import static dev.reprise.state.Applier.check;
import static dev.reprise.state.Applier.known;

import dev.reprise.proto.AttemptAdopted;
import dev.reprise.proto.AttemptFailed;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptKilled;
import dev.reprise.proto.AttemptProgressed;
import dev.reprise.proto.AttemptStarted;
import dev.reprise.proto.AttemptStopped;
import dev.reprise.proto.AttemptSucceeded;
import dev.reprise.proto.CommitGranted;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.TwinQueued;
import dev.reprise.proto.TwinWithdrawn;

/**
 * The transitions of attempts. Their workers may be unknown: lost, or left out of a stream that
 * holds one job's events alone.
 */
record AttemptApplier(State state) {
  void apply(AttemptStarted event) {
    AttemptId id = event.getAttempt();
    Task task = known(state.task(id), id);
    if (id.getCleanup()) {
      check(task.stage().job().cleanups.remove(id), "no such clean-up is due");
    } else {
      check(task.isOpen() && task.stage().open, "the task is not open");
      check(id.getNumber() >= task.nextNumber, "its number has been used");
      task.nextNumber = id.getNumber() + 1;
    }
    Worker worker = state.workers.get(event.getWorker());
    // The worker's own string, which every later look-up then matches at once.
    String workerId = worker == null ? event.getWorker() : worker.id();
    Attempt attempt = new Attempt(id, task, workerId, event.getNode(), state.position);
    attempt.followsGrant = task.granted;
    attempt.since = state.activeTime();
    attempt.countersSince = attempt.since;
    if (attempt.isMeasured()) {
      StageSpec spec = task.stage().spec();
      attempt.startedAt = attempt.since;
      attempt.pace =
          Paces.begin(
              attempt.since,
              0,
              spec.getTaskSizesCount() == 0 ? 0 : spec.getTaskSizes(task.index()));
      task.dropQueuedTwin();
    }
    add(attempt);
  }

  void add(Attempt attempt) {
    attempt.task().add(attempt);
    state.workers.give(attempt);
  }

  void apply(AttemptAdopted event) {
    Attempt attempt = running(event.getAttempt());
    attempt.awaitsAdoption = false;
    if (attempt.isMeasured()) {
      attempt.pace = Paces.resume(attempt.pace, state.activeTime(), attempt.progress);
    }
  }

  void apply(TwinQueued event) {
    Attempt attempt = running(event.getAttempt());
    attempt.stage().queueTwin(attempt, event.getEstimate());
    attempt.twinQueuedAt = state.activeTime();
  }

  void apply(TwinWithdrawn event) {
    running(event.getAttempt()).task().dropQueuedTwin();
  }

  void apply(AttemptProgressed event) {
    Attempt attempt = running(event.getAttempt());
    if (attempt.isMeasured()) {
      learnSize(attempt, event.getSize());
      if (attempt.stage().lacksInput()) {
        attempt.pace = Paces.begin(state.activeTime(), event.getProgress(), attempt.pace.getSize());
      } else if (event.getProgress() > attempt.progress) {
        attempt.pace = Paces.advance(attempt.pace, state.activeTime(), event.getProgress());
      }
    }
    attempt.beats = event.getBeats();
    attempt.progress = event.getProgress();
    attempt.since = state.activeTime();
    if (event.hasCounters()) {
      attempt.countersSince = attempt.since;
    }
  }

  void apply(CommitGranted event) {
    Attempt attempt = running(event.getAttempt());
    check(attempt.task().grantHolder() == null, "another attempt holds the grant");
    attempt.leaseMillis = event.getLeaseMillis();
    attempt.since = state.activeTime();
    attempt.task().granted = true;
    attempt.task().dropQueuedTwin();
  }

  void apply(AttemptSucceeded event) {
    Attempt attempt = end(event.getAttempt());
    remove(attempt);
    if (!attempt.isCleanup()) {
      attempt.stage().succeededAttempts++;
    }
    if (attempt.isMeasured()) {
      learnSize(attempt, event.getSize());
      attempt.stage().runtimes = Paces.add(attempt.stage().runtimes, attempt, state.activeTime());
    }
  }

  void apply(AttemptFailed event) {
    Attempt attempt = end(event.getAttempt());
    if (!attempt.isCleanup()) {
      attempt.stage().failedAttempts++;
      attempt.task().failures++;
      attempt.stage().job().failuresByNode.merge(attempt.node(), 1, Integer::sum);
    }
  }

  void apply(AttemptKilled event) {
    Attempt attempt = end(event.getAttempt());
    if (!attempt.isCleanup()) {
      attempt.stage().killedAttempts++;
    }
  }

  void apply(AttemptStopped event) {
    Attempt attempt = known(state.attempt(event.getAttempt()), event.getAttempt());
    check(!attempt.running, "the attempt has no verdict");
    remove(attempt);
    if (attempt.holdsGrant()) {
      // The others may have stood still only because they were waiting for the grant.
      attempt.task().attempts().stream()
          .filter(Attempt::isRunning)
          .forEach(other -> other.since = state.activeTime());
    }
    if (event.getNeedsCleanup()) {
      attempt.stage().job().cleanups.add(attempt.id().toBuilder().setCleanup(true).build());
    }
  }

  private static void learnSize(Attempt attempt, long size) {
    if (size > 0) {
      attempt.pace = attempt.pace.toBuilder().setSize(size).build();
    }
  }

  private Attempt running(AttemptId id) {
    Attempt attempt = known(state.attempt(id), id);
    check(attempt.running, "the attempt has a verdict already");
    return attempt;
  }

  private Attempt end(AttemptId id) {
    Attempt attempt = running(id);
    attempt.task().end(attempt);
    attempt.since = state.activeTime();
    Worker worker = state.workers.get(attempt.worker());
    if (worker != null) {
      worker.since = attempt.since;
    }
    return attempt;
  }

  private void remove(Attempt attempt) {
    attempt.task().remove(attempt);
    state.workers.takeBack(attempt);
  }
}

package dev.reprise.decide;

import dev.reprise.proto.AttemptStopped.Evidence;
import dev.reprise.proto.Event;
import dev.reprise.proto.Ticked;
import dev.reprise.state.Attempt;
import dev.reprise.state.Job;
import dev.reprise.state.State;
import dev.reprise.state.Worker;
import java.util.List;

/** What the passing of time decides. */
record Timeouts(Decision decision) {
  void tick() {
    State state = decision.state();
    if (state.isIdle()) {
      return;
    }
    long stalled = Math.max(0, decision.time() - state.lastTick() - decision.policy().stall());
    decision.emit(Event.newBuilder().setTicked(Ticked.newBuilder().setStalledMillis(stalled)));
    List.copyOf(state.workers().all()).forEach(this::check);
    for (Job job : state.activeJobs()) {
      if (!job.isFinished()) {
        job.attempts().forEach(this::check);
        new Waits(decision).review(job);
      }
    }
  }

  private void check(Worker worker) {
    Policy policy = decision.policy();
    WorkerRules rules = new WorkerRules(decision);
    long elapsed = decision.elapsedSince(worker.since());
    if (worker.isStarting()) {
      if (elapsed >= policy.workerStart()) {
        rules.abandon(worker, "did not start in " + seconds(elapsed), true);
      }
    } else if (worker.isRetired() && !worker.hasRunningAttempt()) {
      if (elapsed >= policy.workerExit()) {
        rules.abandon(worker, "did not exit in " + seconds(elapsed), false);
      }
    } else if (!worker.isAttached()) {
      if (elapsed >= policy.workerAbsence()) {
        rules.abandon(worker, "was not heard from for " + seconds(elapsed), true);
      }
    } else if (worker.attempts().isEmpty()
        && elapsed >= policy.workerIdle()
        && !new Shares(decision).keepsWarm(worker)) {
      rules.retire(worker.id(), "it has been idle for " + seconds(elapsed));
    }
  }

  private void check(Attempt attempt) {
    long elapsed = decision.elapsedSince(attempt.since());
    long timeout = attempt.stage().spec().getTimeoutMillis();
    if (attempt.isRunning()) {
      if (timeout > 0 && elapsed >= timeout && !awaitsLease(attempt)) {
        new AttemptRules(decision)
            .interrupt(
                attempt, true, "it timed out after " + seconds(elapsed) + " without progress");
      }
    } else if (attempt.holdsGrant()
        && elapsed > attempt.leaseMillis() + attempt.leaseMillis() / 10) {
      // No renewal follows a verdict. The tenth allows for clocks that run at different speeds.
      new AttemptRules(decision).stopped(attempt, Evidence.LEASE_EXPIRED);
    }
  }

  /** An attempt is not blamed for standing still while its predecessor blocks the commit. */
  private static boolean awaitsLease(Attempt attempt) {
    Attempt holder = attempt.task().grantHolder();
    return holder != null && !holder.isRunning();
  }

  private static String seconds(long millis) {
    return millis / 1000 + " s";
  }
}

package dev.reprise.decide;

import dev.reprise.proto.Event;
import dev.reprise.proto.JobWaiting;
import dev.reprise.state.Attempt;
import dev.reprise.state.Events;
import dev.reprise.state.Job;
import dev.reprise.state.Stage;
import dev.reprise.state.Workers;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says what a job that makes no headway waits for, and ends the wait where the job itself causes
 * it.
 */
record Waits(Decision decision) {
  void review(Job job) {
    List<Attempt> running = job.attempts().stream().filter(Attempt::isRunning).toList();
    Stage starved = running.stream().allMatch(Waits::awaitsInput) ? firstStarved(job) : null;
    String reason = starved != null ? "a worker for " + starved.name() : blockingLease(job);
    if (!reason.equals(job.waitingFor())) {
      record(job, reason);
    } else if (starved != null
        && isOverdue(job)
        && new Shares(decision).retireAnotherPools(starved)) {
      record(job, reason);
    } else if (starved != null && isOverdue(job)) {
      running.stream()
          .filter(attempt -> !attempt.holdsGrant())
          .min(Comparator.comparingDouble(Attempt::progress))
          .ifPresent(
              victim -> {
                new AttemptRules(decision)
                    .interrupt(
                        victim, false, "it was preempted to make room for " + starved.name());
                // Starts the clock again, so that consumers are preempted one at a time.
                record(job, reason);
              });
    }
  }

  /** The cluster's headroom is not consulted: it may never be granted. */
  private boolean isOverdue(Job job) {
    return decision.elapsedSince(job.waitingSince()) >= decision.policy().starvation();
  }

  /** The first stage that could start an attempt, unless a worker for it is there or on its way. */
  private @Nullable Stage firstStarved(Job job) {
    int[] startable = Backlog.startable(job);
    for (int index = 0; index < startable.length; index++) {
      if (startable[index] > 0) {
        Stage stage = job.stages().get(index);
        Workers.Pool pool = decision.state().workers().pool(stage.spec().getPool());
        return pool.starting().isEmpty() && pool.free().isEmpty() ? stage : null;
      }
    }
    return null;
  }

  private static boolean awaitsInput(Attempt attempt) {
    return !attempt.isCleanup()
        && attempt.stage().inputs().stream()
            .anyMatch(
                link ->
                    link.isOneToOne()
                        ? link.producer().task(attempt.task().index()).isOpen()
                        : !link.producer().isComplete());
  }

  private static String blockingLease(Job job) {
    return job.attempts().stream()
        .filter(attempt -> attempt.holdsGrant() && !attempt.isRunning())
        .findFirst()
        .map(holder -> "the commit lease of " + Events.describe(holder.id()) + " to run out")
        .orElse("");
  }

  private void record(Job job, String reason) {
    decision.emit(
        Event.newBuilder()
            .setJobWaiting(JobWaiting.newBuilder().setJob(job.id()).setReason(reason)));
  }
}

package dev.reprise.decide;

import dev.reprise.proto.Event;
import dev.reprise.proto.JobWaiting;
import dev.reprise.state.Attempt;
import dev.reprise.state.Events;
import dev.reprise.state.Job;
import dev.reprise.state.Stage;
import dev.reprise.state.Workers;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says what a job that makes no headway waits for, and ends the wait where the worker that it lacks
 * is held by one that only waits itself.
 */
record Waits(Decision decision) {
  void review(Job job) {
    Stage starved = running(job).allMatch(Waits::awaitsInput) ? firstStarved(job) : null;
    String reason = starved != null ? "a worker for " + starved.name() : blockingLease(job);
    // Recording it again starts the clock again, so that room is made for one worker at a time.
    if (!reason.equals(job.waitingFor())
        || (starved != null && isOverdue(job) && makeRoom(starved))) {
      record(job, reason);
    }
  }

  private boolean makeRoom(Stage starved) {
    Job job = starved.job();
    return new Shares(decision).retireAnotherPools(starved)
        || preemptOne(running(job), starved.name())
        || preemptOne(waitingInOtherJobs(starved), starved.name() + " of " + job.id());
  }

  /**
   * None for a stage that would only wait in turn, and none whose worker the stage could not have:
   * one of a higher priority, or on a node that its job shuns.
   */
  private Stream<Attempt> waitingInOtherJobs(Stage starved) {
    if (starved.lacksInput()) {
      return Stream.empty();
    }
    Job job = starved.job();
    Set<String> shunned = Blacklist.of(job, decision.state());
    return decision.state().activeJobs().stream()
        .filter(other -> other.spec().getPriority() <= job.spec().getPriority())
        .flatMap(Waits::running)
        .filter(attempt -> awaitsInput(attempt) && !shunned.contains(attempt.node()));
  }

  private boolean preemptOne(Stream<Attempt> consumers, String beneficiary) {
    Optional<Attempt> victim =
        consumers
            .filter(attempt -> !attempt.holdsGrant())
            .min(Comparator.comparingDouble(Attempt::progress));
    victim.ifPresent(
        attempt ->
            new AttemptRules(decision)
                .interrupt(attempt, false, "it was preempted to make room for " + beneficiary));
    return victim.isPresent();
  }

  private static Stream<Attempt> running(Job job) {
    return job.attempts().stream().filter(Attempt::isRunning);
  }

  /** The cluster's headroom is not consulted: it may never be granted. */
  private boolean isOverdue(Job job) {
    return decision.elapsedSince(job.waitingSince()) >= decision.policy().starvation();
  }

  /** The first stage that could start an attempt, unless a worker for it is there or on its way. */
  private @Nullable Stage firstStarved(Job job) {
    int[] startable = Backlog.startable(job, decision.state());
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

package dev.reprise.decide;

import static java.util.Objects.requireNonNull;

import dev.reprise.proto.AttemptAdopted;
import dev.reprise.proto.AttemptProgressed;
import dev.reprise.proto.AttemptReport;
import dev.reprise.proto.AttemptStopped.Evidence;
import dev.reprise.proto.CommitGranted;
import dev.reprise.proto.Counter;
import dev.reprise.proto.CounterLimits;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.CounterValues;
import dev.reprise.proto.CountersDeclared;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.WorkerReport;
import dev.reprise.state.Attempt;
import dev.reprise.state.Events;
import dev.reprise.state.Job;
import dev.reprise.state.Worker;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What follows from a worker's report. Any report may come in any state, and twice. */
record ReportRules(Decision decision) {
  /** Far above Hadoop's own limit of 120, but a bound on what one job can make the master hold. */
  static final int MAX_COUNTERS = 10_000;

  void read(WorkerReport report) {
    WorkerRules workers = new WorkerRules(decision);
    for (AttemptReport held : report.getAttemptsList()) {
      Attempt attempt = decision.state().attempt(held.getAttempt());
      if (attempt != null && attempt.worker().equals(report.getWorker())) {
        read(attempt, held);
      } else if (!hasEnded(held)) {
        workers.retire(
            report.getWorker(), "it runs the unknown " + Events.describe(held.getAttempt()));
      }
    }
    if (!report.getRetireReason().isEmpty()) {
      workers.retire(report.getWorker(), report.getRetireReason());
    }
  }

  /** Settles the attempts that a worker does not mention on a new line. */
  void reconcile(Worker worker, WorkerReport report) {
    AttemptRules attempts = new AttemptRules(decision);
    for (Attempt attempt : worker.attempts()) {
      if (report.getAttemptsList().stream()
          .anyMatch(held -> held.getAttempt().equals(attempt.id()))) {
        continue;
      }
      boolean arrived = attempt.startPosition() <= report.getLastLaunch();
      if (!arrived && (attempt.isRunning() || attempt.holdsGrant())) {
        // The launch is simply sent again. For a holder, such a report can only be a stale one.
        adopt(attempt);
        continue;
      }
      if (attempt.isRunning()) {
        attempts.end(attempt, false, "its worker no longer holds it");
      }
      attempts.stopped(attempt, Evidence.ABSENT);
    }
  }

  private void read(Attempt attempt, AttemptReport held) {
    AttemptRules attempts = new AttemptRules(decision);
    if (!attempt.isRunning()) {
      if (hasEnded(held)) {
        attempts.stopped(attempt, held.hasFailure() ? Evidence.REPORTED : Evidence.ABSENT);
      }
      return;
    }
    adopt(attempt);
    if (held.getFailure().getGivenBack()) {
      attempts.end(attempt, false, held.getFailure().getReason());
      attempts.stopped(attempt, Evidence.REPORTED);
    } else if (held.hasFailure()) {
      attempts.fail(attempt, held.getFailure().getReason(), held.getFailure().getForbidsRetry());
      attempts.stopped(attempt, Evidence.REPORTED);
    } else if (held.hasResult()) {
      attempts.succeed(attempt, held, counters(attempt, held));
    } else {
      recordProgress(attempt, held);
      if (held.getWantsCommit() && attempt.task().grantHolder() == null && mayCommit(attempt)) {
        decision.emitAndSync(
            Event.newBuilder()
                .setCommitGranted(
                    CommitGranted.newBuilder()
                        .setAttempt(attempt.id())
                        .setLeaseMillis(decision.policy().lease())));
      }
      held.getUnreadableList()
          .forEach(output -> new OutputRules(decision).unreadable(output, attempt));
    }
  }

  private static boolean mayCommit(Attempt attempt) {
    return !attempt.isCleanup()
        && (!attempt.stage().job().hasVerdict() || attempt.stage().role() == StageSpec.Role.ABORT);
  }

  private static boolean hasEnded(AttemptReport held) {
    return held.hasResult() || held.hasFailure();
  }

  private void adopt(Attempt attempt) {
    if (attempt.awaitsAdoption()) {
      decision.emit(
          Event.newBuilder()
              .setAttemptAdopted(AttemptAdopted.newBuilder().setAttempt(attempt.id())));
    }
  }

  private void recordProgress(Attempt attempt, AttemptReport held) {
    Policy policy = decision.policy();
    if (held.getBeats() <= attempt.beats()
        || decision.elapsedSince(attempt.since()) < policy.progressWindow()) {
      return;
    }
    AttemptProgressed.Builder progressed =
        AttemptProgressed.newBuilder()
            .setAttempt(attempt.id())
            .setBeats(held.getBeats())
            .setProgress(held.getProgress() > 0 ? Math.min(1, held.getProgress()) : 0)
            .setStatus(held.getStatus())
            .setSize(AttemptRules.newSize(attempt, held));
    if (held.getCountersCount() > 0
        && decision.elapsedSince(attempt.countersSince()) >= policy.countersWindow()) {
      progressed.setCounters(counters(attempt, held));
    }
    decision.emit(Event.newBuilder().setAttemptProgressed(progressed));
  }

  /** Replaces names by numbers, declaring to the job the names that are new to it. */
  private CounterValues counters(Attempt attempt, AttemptReport held) {
    Job job = attempt.stage().job();
    CountersDeclared.Builder declared = CountersDeclared.newBuilder().setJob(job.id());
    for (Counter counter : held.getCountersList()) {
      if (job.counterId(counter.getName()) == null) {
        declared.addNames(counter.getName());
      }
    }
    if (declared.getNamesCount() > 0) {
      String excess = findExcess(job, declared.getNamesList());
      if (excess != null) {
        new JobRules(decision).stop(job, JobState.FAILED, "the job has more than " + excess);
        return CounterValues.getDefaultInstance();
      }
      decision.emit(Event.newBuilder().setCountersDeclared(declared));
    }
    CounterValues.Builder values = CounterValues.newBuilder();
    for (Counter counter : held.getCountersList()) {
      values.addIds(requireNonNull(job.counterId(counter.getName()))).addValues(counter.getValue());
    }
    return values.build();
  }

  private static @Nullable String findExcess(Job job, List<CounterName> added) {
    if (job.counterNames().size() + added.size() > MAX_COUNTERS) {
      return MAX_COUNTERS + " counters";
    }
    CounterLimits limits = job.spec().getCounterLimits();
    List<String> groups =
        Stream.concat(job.counterNames().stream(), added.stream())
            .map(CounterName::getGroup)
            .filter(group -> !limits.getExemptGroupsList().contains(group))
            .toList();
    if (limits.getCounters() > 0 && groups.size() > limits.getCounters()) {
      return limits.getCounters() + " counters";
    }
    return limits.getGroups() > 0 && Set.copyOf(groups).size() > limits.getGroups()
        ? limits.getGroups() + " groups of counters"
        : null;
  }
}

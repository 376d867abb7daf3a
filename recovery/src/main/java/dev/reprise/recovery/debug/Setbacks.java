package dev.reprise.recovery.debug;

import dev.reprise.proto.AttemptStarted;
import dev.reprise.proto.JobState;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.debug.Finding;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Finds work that had to be done again: after a failure, on a bad node, or because it was lost. */
final class Setbacks {
  private final JobView job;
  private final Costs costs;

  Setbacks(JobView job, Costs costs) {
    this.job = job;
    this.costs = costs;
  }

  /** The nodes where most attempts failed, of more than one task, while most elsewhere did not. */
  static Set<String> badNodes(JobView job) {
    Map<String, List<Run>> failures = new TreeMap<>();
    Map<String, Integer> successes = new HashMap<>();
    for (Run run : job.runs()) {
      if (run.isCleanup() || run.stage.role() != StageSpec.Role.WORK) {
        continue;
      }
      if (job.outcomeOf(run) == JobState.FAILED) {
        failures.computeIfAbsent(run.worker.node, node -> new ArrayList<>()).add(run);
      } else if (job.outcomeOf(run) == JobState.SUCCEEDED) {
        successes.merge(run.worker.node, 1, Integer::sum);
      }
    }
    long allFailed = failures.values().stream().mapToLong(List::size).sum();
    long allSucceeded = successes.values().stream().mapToLong(Integer::longValue).sum();
    Set<String> bad = new TreeSet<>();
    failures.forEach(
        (node, failed) -> {
          int succeeded = successes.getOrDefault(node, 0);
          if (failed.size() > succeeded
              && failed.stream().anyMatch(run -> run.task != failed.get(0).task)
              && 4 * (allFailed - failed.size()) < allSucceeded - succeeded) {
            bad.add(node);
          }
        });
    return bad;
  }

  List<Finding> find() {
    Set<String> badNodes = badNodes(job);
    Map<String, Costs.Tally> onBadNodes = new TreeMap<>();
    Map<StageRecord, Costs.Tally> flaky = new LinkedHashMap<>();
    Costs.Tally lost = costs.tally();
    for (Run run : job.runs()) {
      if (run.isCleanup()) {
        continue;
      }
      long millis = job.workMillis(run);
      if (job.outcomeOf(run) == JobState.FAILED && badNodes.contains(run.worker.node)) {
        onBadNodes.computeIfAbsent(run.worker.node, node -> costs.tally()).addWhole(run, millis);
      } else if (job.outcomeOf(run) == JobState.FAILED && !hasFailedForGood(run)) {
        flaky.computeIfAbsent(run.stage, stage -> costs.tally()).addWhole(run, millis);
      } else if (run.reason == AttemptStarted.Reason.OUTPUT_LOST || wasInterrupted(run)) {
        lost.addWhole(run, millis);
      }
    }
    List<Finding> findings = new ArrayList<>();
    onBadNodes.forEach(
        (node, tally) -> findings.add(failures(Finding.Cause.BAD_NODE, "Bad node " + node, tally)));
    flaky.forEach(
        (stage, tally) ->
            findings.add(
                failures(Finding.Cause.FLAKY_TASK, "Flaky task in " + stage.name(), tally)));
    if (Findings.matters(lost.cost(), job)) {
      findings.add(lostWork(lost));
    }
    return findings;
  }

  /** That is the root cause's to tell. */
  private boolean hasFailedForGood(Run run) {
    return job.verdict() != null && run.stage.successOf(run.task, job.position) == null;
  }

  /** Killed, and neither in a race of twins nor with the whole job. */
  private boolean wasInterrupted(Run run) {
    return job.outcomeOf(run) == JobState.KILLED
        && job.runsOf(run.stage, run.task)
            .anyMatch(
                next ->
                    next.reason == AttemptStarted.Reason.RETRY
                        && next.startPosition > run.endPosition);
  }

  private Finding failures(Finding.Cause cause, String title, Costs.Tally tally) {
    Run run = tally.worst();
    return Findings.of(job, cause, run, title)
        .setDetail(
            Words.count(tally.count, "attempt")
                + " failed"
                + (tally.count == 1 ? ". " : ", among them this one. ")
                + run.name()
                + " ran for "
                + Words.duration(run.endTime - run.startTime)
                + ", and then: "
                + Words.gist(run.diagnostics()))
        .setDiagnostics(run.diagnostics())
        .setCostMillis(tally.cost())
        .build();
  }

  private Finding lostWork(Costs.Tally tally) {
    Run run = tally.worst();
    String why =
        run.reason == AttemptStarted.Reason.OUTPUT_LOST
            ? " made output again that had been lost."
            : " was killed: " + Words.gist(run.diagnostics());
    return Findings.of(job, Finding.Cause.LOST_WORK, run, "Lost work")
        .setDetail(
            "The work of "
                + Words.count(tally.count, "attempt")
                + " had to be done again, through no fault of the task. "
                + run.name()
                + why)
        .setCostMillis(tally.cost())
        .build();
  }
}

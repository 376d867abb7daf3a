package dev.reprise.recovery.debug;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.reprise.proto.JobState;
import dev.reprise.proto.debug.Finding;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** Finds attempts that took much longer than their peers, and blames their input, node or luck. */
final class Laggards {
  private static final double FACTOR = 2;
  private static final long LEAST_EXCESS_MILLIS = 1_000;

  /** The medians of a stage's succeeded attempts. */
  private record Norm(long millis, long coldMillis, long bytes, long records) {
    long millisFor(Run run) {
      return Math.max(1, run.isCold() ? Math.max(millis, coldMillis) : millis);
    }
  }

  private final JobView job;
  private final Costs costs;
  private final Map<StageRecord, Norm> norms = new HashMap<>();

  Laggards(JobView job, Costs costs) {
    this.job = job;
    this.costs = costs;
    for (StageRecord stage : job.workStages()) {
      List<Run> peers = stage.successesUpTo(job.position);
      List<Run> cold = peers.stream().filter(Run::isCold).toList();
      if (!peers.isEmpty()) {
        norms.put(
            stage,
            new Norm(
                median(peers, job::workMillis),
                cold.size() < 2 ? 0 : median(cold, job::workMillis),
                median(peers, run -> (long) run.inputBytes),
                median(peers, run -> (long) run.inputRecords)));
      }
    }
  }

  private static long median(List<Run> runs, ToLongFunction<Run> figure) {
    return Sorted.median(runs.stream().mapToLong(figure));
  }

  List<Finding> find() {
    Map<StageRecord, Costs.Tally> skewed = new LinkedHashMap<>();
    Map<String, List<Run>> slowByNode = new TreeMap<>();
    Map<String, Integer> judgedByNode = new HashMap<>();
    for (Run run : job.runs()) {
      if (!isComparable(run)) {
        continue;
      }
      boolean isSlow = isSlow(run);
      if (isSlow && isSkewed(run)) {
        add(skewed.computeIfAbsent(run.stage, stage -> costs.tally()), run);
      } else if (isSlow || job.hasEnded(run)) {
        judgedByNode.merge(run.worker.node, 1, Integer::sum);
        if (isSlow) {
          slowByNode.computeIfAbsent(run.worker.node, node -> new ArrayList<>()).add(run);
        }
      }
    }
    List<Finding.Builder> findings = new ArrayList<>();
    Map<StageRecord, Costs.Tally> stragglers = new LinkedHashMap<>();
    slowByNode.forEach(
        (node, slow) -> {
          int judged = requireNonNull(judgedByNode.get(node));
          if (judgedByNode.size() > 1 && slow.size() > 1 && 3 * slow.size() >= 2 * judged) {
            findings.add(slowNode(node, slow, judged));
          } else {
            slow.forEach(
                run -> add(stragglers.computeIfAbsent(run.stage, stage -> costs.tally()), run));
          }
        });
    skewed.values().forEach(tally -> findings.add(skew(tally)));
    stragglers.values().forEach(tally -> findings.add(straggler(tally)));
    return findings.stream()
        .filter(finding -> Findings.matters(finding.getCostMillis(), job))
        .map(Finding.Builder::build)
        .toList();
  }

  private boolean isComparable(Run run) {
    return norms.containsKey(run.stage)
        && !run.isCleanup()
        && switch (job.outcomeOf(run)) {
          case SUCCEEDED -> true;
          case RUNNING -> hasAllInput(run.stage);
          default -> wasOvertaken(job, run);
        };
  }

  private boolean hasAllInput(StageRecord stage) {
    return stage.sources.stream()
        .map(StageRecord.Source::producer)
        .allMatch(producer -> producer.successesUpTo(job.position).size() >= producer.tasks());
  }

  /** Whether it was killed because its twin won. */
  static boolean wasOvertaken(JobView job, Run run) {
    return job.outcomeOf(run) == JobState.KILLED
        && job.runsOf(run.stage, run.task)
            .anyMatch(
                twin ->
                    twin.isTwin()
                        && twin.startPosition > run.startPosition
                        && twin.startPosition < run.endPosition
                        && job.outcomeOf(twin) == JobState.SUCCEEDED);
  }

  private boolean isSlow(Run run) {
    return excess(run) >= LEAST_EXCESS_MILLIS
        && (slowness(run) >= FACTOR || job.outcomeOf(run) == JobState.KILLED);
  }

  /** Its input must account for a good part of its time. */
  private boolean isSkewed(Run run) {
    double size = Math.max(bytesRatio(run), recordsRatio(run));
    return size >= FACTOR && 2 * size >= slowness(run);
  }

  private Norm normOf(Run run) {
    return requireNonNull(norms.get(run.stage));
  }

  private long excess(Run run) {
    return job.workMillis(run) - normOf(run).millisFor(run);
  }

  private double slowness(Run run) {
    return (double) job.workMillis(run) / normOf(run).millisFor(run);
  }

  private double bytesRatio(Run run) {
    return measured(run).inputBytes / (double) Math.max(1, normOf(run).bytes());
  }

  private double recordsRatio(Run run) {
    return measured(run).inputRecords / (double) Math.max(1, normOf(run).records());
  }

  /** Only an attempt that succeeded has counted all of its task's input. */
  private Run measured(Run run) {
    return requireNonNullElse(run.stage.successOf(run.task, job.position), run);
  }

  private void add(Costs.Tally tally, Run run) {
    tally.addExcess(run, excess(run));
  }

  private Finding.Builder skew(Costs.Tally tally) {
    Run run = tally.worst();
    boolean byRecords = recordsRatio(run) >= bytesRatio(run);
    String input =
        byRecords
            ? Words.count((long) measured(run).inputRecords, "record")
            : Words.count((long) measured(run).inputBytes, "byte");
    return Findings.of(job, Finding.Cause.SKEW, run, "Skew in " + run.stage.name())
        .setDetail(
            comparison(run)
                + " It had "
                + input
                + " to read, against a median of "
                + Words.number(byRecords ? normOf(run).records() : normOf(run).bytes())
                + "."
                + others(tally))
        .setCostMillis(tally.cost());
  }

  private Finding.Builder slowNode(String node, List<Run> slow, int judged) {
    Costs.Tally tally = costs.tally();
    slow.forEach(run -> add(tally, run));
    return Findings.of(job, Finding.Cause.SLOW_NODE, tally.worst(), "Slow node " + node)
        .setDetail(
            slow.size()
                + " of its "
                + Words.count(judged, "attempt")
                + " were slow, typically "
                + Words.times(median(slow, run -> Math.round(10 * slowness(run))) / 10.0)
                + " as long as their peers, with no more input. "
                + comparison(tally.worst()))
        .setCostMillis(tally.cost());
  }

  private Finding.Builder straggler(Costs.Tally tally) {
    Run run = tally.worst();
    return Findings.of(job, Finding.Cause.STRAGGLER, run, "Straggler in " + run.stage.name())
        .setDetail(
            comparison(run)
                + " Neither its input nor its node, "
                + run.worker.node
                + ", explains that."
                + (wasOvertaken(job, run) ? " A twin overtook it." : "")
                + others(tally))
        .setCostMillis(tally.cost());
  }

  private String comparison(Run run) {
    return run.name()
        + " worked for "
        + Words.duration(job.workMillis(run))
        + ", its peers for "
        + Words.duration(normOf(run).millisFor(run))
        + ".";
  }

  private static String others(Costs.Tally tally) {
    return tally.count == 1 ? "" : " " + Words.count(tally.count, "attempt") + " were like that.";
  }
}

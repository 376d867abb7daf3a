package dev.reprise.recovery.debug;

import dev.reprise.proto.debug.Finding;
import dev.reprise.proto.debug.Phase;
import dev.reprise.proto.debug.Timeline;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Finds time that went to something other than the tasks' own work. */
final class Overheads {
  /** Even an idle cluster can take some seconds to grant a container. */
  private static final long LONG_WAIT_MILLIS = 10_000;

  /** Fetching less than this takes the time that it takes to begin, so less data would not help. */
  private static final long LITTLE_INPUT_BYTES = 1 << 20;

  private final JobView job;
  private final List<CriticalPath.Step> path;
  private final List<Finding> findings = new ArrayList<>();

  Overheads(JobView job, List<CriticalPath.Step> path) {
    this.job = job;
    this.path = path;
  }

  List<Finding> find() {
    outage();
    boolean isStarved =
        millisOf(
                step ->
                    step.phase() == Phase.WAITING_FOR_RESOURCES
                        && step.millis() >= LONG_WAIT_MILLIS)
            > 0;
    phase(
        Phase.WAITING_FOR_RESOURCES,
        isStarved ? Finding.Cause.STARVED : Finding.Cause.SLOW_START,
        isStarved ? "Starved of resources" : "Short waits for workers",
        "Work was ready, and no worker was granted,");
    phase(
        Phase.WORKER_START,
        Finding.Cause.SLOW_START,
        "Start of workers",
        "The job waited for workers to start");
    // After a verdict, that phase is the abort and the wait for attempts to stop.
    if (job.verdict() == null) {
      phase(Phase.COMMIT, Finding.Cause.SLOW_COMMIT, "Slow commit", "Output was being committed");
    }
    phase(
        Phase.SHUFFLE,
        Finding.Cause.SLOW_SHUFFLE,
        "Shuffle",
        "Input that was ready was being fetched");
    turns();
    for (StageRecord stage : job.workStages()) {
      garbage(stage);
      spills(stage);
    }
    return findings;
  }

  private long millisOf(Predicate<CriticalPath.Step> steps) {
    return path.stream().filter(steps).mapToLong(CriticalPath.Step::millis).sum();
  }

  private void phase(Phase phase, Finding.Cause cause, String title, String what) {
    long millis = millisOf(step -> step.phase() == phase);
    if (Findings.matters(millis, job) && 20 * millis >= job.millis()) {
      CriticalPath.Step longest =
          path.stream()
              .filter(step -> step.phase() == phase)
              .max(Comparator.comparingLong(CriticalPath.Step::millis))
              .orElseThrow();
      Run run = longest.run();
      Finding.Builder finding =
          run == null ? Findings.ofJob(job, cause, title) : Findings.of(job, cause, run, title);
      if (phase == Phase.SHUFFLE && run != null && run.inputBytes < LITTLE_INPUT_BYTES) {
        finding.clearAdvice();
      }
      findings.add(
          finding
              .setDetail(
                  what
                      + " for "
                      + Words.duration(millis)
                      + " of the critical path. The longest stretch, "
                      + Words.duration(longest.millis())
                      + ", began "
                      + Words.duration(longest.from() - job.submitTime())
                      + " into the job.")
              .setCostMillis(millis)
              .build());
    }
  }

  /** A restart is worth telling even if it cost nothing. */
  private void outage() {
    long restarts = job.outages().stream().filter(Timeline.Outage::getRestart).count();
    long cost = millisOf(step -> step.phase() == Phase.MASTER_OUTAGE);
    if (restarts > 0 || Findings.matters(cost, job)) {
      long down = job.outages().stream().mapToLong(gap -> gap.getTo() - gap.getFrom()).sum();
      Finding.Builder finding = Findings.ofJob(job, Finding.Cause.MASTER_DOWN, "Master crash");
      if (restarts == 0) {
        finding
            .setTitle("Master stall")
            .setAdvice("See whether its machine, its collector or the journal's disk held it up.");
      }
      findings.add(
          finding
              .setDetail(
                  "No master was at work for "
                      + Words.duration(down)
                      + (restarts == 0 ? "" : ", with " + Words.count(restarts, "restart"))
                      + ". The first gap began "
                      + Words.duration(job.outages().get(0).getFrom() - job.submitTime())
                      + " into the job.")
              .setCostMillis(cost)
              .build());
    }
  }

  private void turns() {
    Map<StageRecord, Long> byStage = new LinkedHashMap<>();
    for (CriticalPath.Step step : path) {
      if (step.heldSlot() && step.phase() == Phase.RUNNING && step.run() != null) {
        byStage.merge(step.run().stage, step.millis(), Long::sum);
      }
    }
    long millis = byStage.values().stream().mapToLong(Long::longValue).sum();
    if (Findings.matters(millis, job)) {
      long tasks = job.workStages().stream().mapToLong(StageRecord::tasks).sum();
      StageRecord worst =
          Collections.max(byStage.entrySet(), Map.Entry.comparingByValue()).getKey();
      findings.add(
          Findings.of(job, Finding.Cause.FEW_WORKERS, worst, "Few workers")
              .setDetail(
                  Words.count(tasks, "task")
                      + " took turns on "
                      + Words.count(job.record.slots.all().size(), "slot")
                      + ", so for "
                      + Words.duration(millis)
                      + " of the critical path a task only waited for another to make room.")
              .setCostMillis(millis)
              .build());
    }
  }

  private void garbage(StageRecord stage) {
    long collecting = job.total(stage, JobDialect.Gauge.GARBAGE_COLLECTION_MILLIS);
    long running =
        stage.successesUpTo(job.position).stream()
            .mapToLong(run -> run.endTime - run.startTime)
            .sum();
    double share = Math.min(1, (double) collecting / Math.max(1, running));
    long onPath =
        millisOf(
            step ->
                step.phase() == Phase.RUNNING
                    && step.run() != null
                    && step.run().stage.equals(stage));
    long cost = (long) (share * onPath);
    if (share >= 0.1 && Findings.matters(cost, job)) {
      findings.add(
          Findings.of(
                  job,
                  Finding.Cause.GARBAGE_COLLECTION,
                  stage,
                  "Garbage collection in " + stage.name())
              .setDetail(Math.round(100 * share) + "% of its tasks' time went to the collector.")
              .setCostMillis(cost)
              .build());
    }
  }

  private void spills(StageRecord stage) {
    long sorted = job.total(stage, JobDialect.Gauge.SORTED_RECORDS);
    double writes =
        (double) job.total(stage, JobDialect.Gauge.SPILLED_RECORDS) / Math.max(1, sorted);
    if (sorted > 0 && writes >= 1.5) {
      findings.add(
          Findings.of(job, Finding.Cause.SPILLS, stage, "Spills in " + stage.name())
              .setDetail(
                  "Each of "
                      + Words.count(sorted, "record")
                      + " was written to disk "
                      + Words.times(writes)
                      + ", where once would do.")
              .build());
    }
  }
}

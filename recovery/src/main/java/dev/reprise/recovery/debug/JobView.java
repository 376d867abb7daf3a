package dev.reprise.recovery.debug;

import static java.util.Objects.requireNonNull;

import dev.reprise.proto.AttemptCounts;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import dev.reprise.proto.JobSummary;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.debug.CounterTotal;
import dev.reprise.proto.debug.JobMoment;
import dev.reprise.proto.debug.StageMoment;
import dev.reprise.proto.debug.Timeline;
import dev.reprise.state.Summaries;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job as far as it had come at one position. Nothing later shows. */
public final class JobView {
  private static final int MOST_DIAGNOSTICS = 20;

  final JobRecord record;
  final long position;
  private final long time;
  private final List<String> limits;

  JobView(JobRecord record, long position, long time, List<String> limits) {
    this.record = record;
    this.position = position;
    this.time = time;
    this.limits = limits;
  }

  public String id() {
    return record.id;
  }

  public long submitTime() {
    return record.submitTime;
  }

  /** Its end, or the view's time if that is earlier. */
  public long endTime() {
    return Math.max(record.submitTime, Math.min(time, record.finishTime));
  }

  public long millis() {
    return endTime() - submitTime();
  }

  /** What the history cannot tell. */
  public List<String> limits() {
    return record.lacksStart
        ? List.of(
            "The session has dropped the start of this job from its journal, so there is no critical"
                + " path, and attempts and counters are missing. Once the job has ended, its own"
                + " .events file has all of it.")
        : limits;
  }

  public JobSummary summary() {
    JobSummary.Builder summary = headline().toBuilder().clearStages();
    AttemptCounts.Builder sum = AttemptCounts.newBuilder();
    for (StageRecord stage : workStages()) {
      StageMoment moment = stage.at(position);
      AttemptCounts attempts = moment.getAttempts();
      summary.addStages(moment.getSummary());
      sum.setSucceeded(sum.getSucceeded() + attempts.getSucceeded())
          .setFailed(sum.getFailed() + attempts.getFailed())
          .setKilled(sum.getKilled() + attempts.getKilled())
          .setRunning(sum.getRunning() + attempts.getRunning());
    }
    return summary.setAttempts(sum).build();
  }

  private JobSummary headline() {
    return requireNonNull(record.headlines.floorEntry(position)).getValue();
  }

  boolean isFinished() {
    return Summaries.hasEnded(headline().getState());
  }

  JobRecord.@Nullable Verdict verdict() {
    return record.verdict != null && record.verdict.position() <= position ? record.verdict : null;
  }

  JobMoment moment(long endOfHistory) {
    List<Event> mishaps =
        Sorted.takeWhile(record.mishaps, event -> event.getPosition() <= position);
    return JobMoment.newBuilder()
        .setSummary(summary())
        .setSubmitTime(record.submitTime)
        .setLastTime(Math.min(endOfHistory, record.finishTime))
        .addAllStages(record.stages.values().stream().map(stage -> stage.at(position)).toList())
        .addAllCounters(counters())
        .addAllDiagnostics(
            mishaps.subList(Math.max(0, mishaps.size() - MOST_DIAGNOSTICS), mishaps.size()))
        .build();
  }

  List<StageRecord> workStages() {
    return record.stages.values().stream()
        .filter(stage -> stage.role() == StageSpec.Role.WORK)
        .toList();
  }

  /** Of the tasks that have succeeded, without those that are zero. */
  List<CounterTotal> counters() {
    return record.counters.named(totals(workStages()));
  }

  /** With those that are zero. */
  List<CounterTotal> allCounters() {
    return record.counters.allNamed(totals(workStages())).toList();
  }

  long total(StageRecord stage, JobDialect.Gauge gauge) {
    long[] totals = totals(List.of(stage));
    return IntStream.of(record.counters.idsOf(gauge)).mapToLong(id -> totals[id]).sum();
  }

  private long[] totals(List<StageRecord> stages) {
    long[] totals = new long[record.counters.size()];
    stages.forEach(stage -> stage.counters.addTo(totals, position, record.counters));
    return totals;
  }

  /** In order of their start. */
  List<Run> runs() {
    return Sorted.takeWhile(record.runs, run -> run.startPosition <= position);
  }

  /** A task's attempts, the latest first. */
  Stream<Run> runsOf(StageRecord stage, int task) {
    return stage.runsOf(task).filter(run -> run.startPosition <= position);
  }

  boolean hasEnded(Run run) {
    return run.endPosition <= position;
  }

  long endOf(Run run) {
    return hasEnded(run) ? run.endTime : endTime();
  }

  JobState outcomeOf(Run run) {
    return hasEnded(run) ? run.outcome : JobState.RUNNING;
  }

  List<Timeline.Outage> outages() {
    return Sorted.takeWhile(record.outages, outage -> outage.getTo() <= time);
  }

  /** The producer whose output the attempt got last, before the position. */
  @Nullable Run lastInputOf(Run run, long before) {
    Run last = null;
    for (StageRecord.Source source : run.stage.sources) {
      List<Run> ended = source.producer().successesUpTo(before - 1);
      Run producer =
          source.isOneToOne()
              ? source.producer().successOf(run.task, before - 1)
              : ended.isEmpty() ? null : ended.get(ended.size() - 1);
      if (producer != null && (last == null || producer.endPosition > last.endPosition)) {
        last = producer;
      }
    }
    return last;
  }

  /** How long it ran with all its input there and a master to hear of its end. */
  long workMillis(Run run) {
    Run input = lastInputOf(run, Math.min(run.endPosition, position + 1));
    long from = input == null ? run.startTime : Math.max(run.startTime, input.endTime);
    long to = endOf(run);
    long millis = to - from;
    for (int index = Sorted.countWhile(record.outages, outage -> outage.getTo() <= from);
        index < record.outages.size() && record.outages.get(index).getFrom() < to;
        index++) {
      Timeline.Outage outage = record.outages.get(index);
      millis -= Math.min(to, outage.getTo()) - Math.max(from, outage.getFrom());
    }
    return Math.max(0, millis);
  }
}

package dev.reprise.recovery.debug;

import static java.util.Objects.requireNonNull;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptStarted;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobState;
import dev.reprise.proto.JobSummary;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.debug.Timeline;
import dev.reprise.recovery.source.Subject;
import dev.reprise.state.Events;
import dev.reprise.state.Job;
import dev.reprise.state.JobSpecs;
import dev.reprise.state.Stage;
import dev.reprise.state.Summaries;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A job through time: what its events leave behind, once the state has applied each. */
final class JobRecord {
  /** That the job was failed or killed, as known from a position on. */
  record Verdict(long position, JobState state, String reason) {}

  final String id;
  final String user;
  final JobDialect dialect;
  final JobDialect.Venue venue;
  final long submitTime;
  final long firstPosition;

  /** Whether the history begins after the job does. */
  final boolean lacksStart;

  final Map<String, StageRecord> stages = new LinkedHashMap<>();
  final Slots slots = new Slots();
  final List<Timeline.Outage> outages = new ArrayList<>();
  final CounterCatalog counters;

  /** In order of their start. */
  final List<Run> runs = new ArrayList<>();

  /** The events by which attempts failed or were killed. */
  final List<Event> mishaps = new ArrayList<>();

  /** The summary after each event of the job as a whole. Its figures go stale in between. */
  final NavigableMap<Long, JobSummary> headlines = new TreeMap<>();

  long finishTime = Run.NEVER;

  /** Of the event with which the master dropped the job. */
  long dropPosition = Run.NEVER;

  @Nullable Verdict verdict;

  /** The last task to fail before the verdict. */
  @Nullable Event lastFailedTask;

  private @Nullable Run lastEnded;

  JobRecord(Job job, long position, boolean onCluster) {
    id = job.id();
    user = job.spec().getUser();
    dialect = JobDialect.of(job.spec());
    counters = new CounterCatalog(dialect);
    venue = venueOf(job.spec(), onCluster);
    submitTime = job.submitTime();
    firstPosition = position;
    lacksStart = job.submitPosition() < position;
    for (Stage stage : job.stages()) {
      StageRecord record = new StageRecord(stage);
      for (Stage.Link link : stage.inputs()) {
        record.sources.add(
            new StageRecord.Source(stage(link.producer().name()), link.isOneToOne()));
      }
      stages.put(stage.name(), record);
    }
    counters.declare(job.counterNames());
    measure(job, position);
  }

  private static JobDialect.Venue venueOf(JobSpec job, boolean onCluster) {
    if (!job.getKind().isEmpty()
        || job.getPoolsList().stream().anyMatch(pool -> JobSpecs.isShared(pool.getName()))) {
      return JobDialect.Venue.SESSION;
    }
    return onCluster ? JobDialect.Venue.CLUSTER : JobDialect.Venue.LOCAL;
  }

  StageRecord stage(String name) {
    return requireNonNull(stages.get(name));
  }

  void accept(Event event, Job job, Function<AttemptStarted, WorkerRecord> workers) {
    Subject subject = Subject.of(event).orElse(null);
    if (subject == null) {
      acceptOfJob(event);
      measure(job, event.getPosition());
      return;
    }
    StageRecord stage = stage(subject.stage());
    Stage applied = requireNonNull(job.stage(subject.stage()));
    if (event.hasAttemptStarted()) {
      start(event, applied.spec(), workers.apply(event.getAttemptStarted()));
    } else {
      acceptOfTask(event, stage, subject.task());
    }
    if (!event.hasAttemptProgressed()) {
      stage.measure(applied, event.getPosition());
    }
  }

  private void measure(Job job, long position) {
    headlines.put(position, Summaries.of(job));
    job.stages().forEach(stage -> stage(stage.name()).measure(stage, position));
    if (verdict == null && job.hasVerdict()) {
      verdict = new Verdict(position, job.verdict(), job.reason());
    }
    if (job.isFinished()) {
      finishTime = job.finishTime();
    }
  }

  private void acceptOfJob(Event event) {
    switch (event.getKindCase()) {
      case STAGE_OPENED ->
          stage(event.getStageOpened().getStage())
              .openings
              .add(new StageRecord.Opening(event, lastEnded));
      case COUNTERS_DECLARED -> counters.declare(event.getCountersDeclared().getNamesList());
      default -> {}
    }
  }

  private void start(Event event, StageSpec spec, WorkerRecord worker) {
    StageRecord stage = stage(spec.getName());
    Run run = new Run(stage, event, worker, slots.take(worker));
    run.inputBytes = spec.getTaskSizesCount() == 0 ? 0 : (float) spec.getTaskSizes(run.task);
    run.slot.last = run;
    stage.add(run);
    runs.add(run);
    if (run.isTwin()) {
      stage.note(run.task, event);
    }
  }

  private void acceptOfTask(Event event, StageRecord stage, int task) {
    AttemptId attempt =
        event.hasTaskSucceeded() ? event.getTaskSucceeded().getAttempt() : Events.attemptOf(event);
    Run run = attempt == null ? null : stage.find(attempt);
    if (attempt == null) {
      stage.note(task, event);
      if (event.hasTaskFailed() && verdict == null) {
        lastFailedTask = event;
      }
    } else if (run != null) {
      acceptOfAttempt(event, run);
    }
  }

  private void acceptOfAttempt(Event event, Run run) {
    switch (event.getKindCase()) {
      case ATTEMPT_PROGRESSED ->
          learnSize(
              run,
              event.getAttemptProgressed().getSize(),
              counters.valuesOf(event.getAttemptProgressed().getCounters()));
      case COMMIT_GRANTED -> run.grantMillis = clamp(event.getTime() - run.startTime);
      case ATTEMPT_SUCCEEDED -> succeed(run, event);
      case TASK_SUCCEEDED ->
          run.shuffleMillis = clamp(dialect.shuffleMillis(event.getTaskSucceeded().getResult()));
      case ATTEMPT_FAILED, ATTEMPT_KILLED -> {
        end(run, event, event.hasAttemptFailed() ? JobState.FAILED : JobState.KILLED);
        run.stage.note(run.task, event);
        mishaps.add(event);
      }
      default -> run.stage.note(run.task, event);
    }
  }

  private void succeed(Run run, Event event) {
    Run replaced = run.stage.successOf(run.task, event.getPosition());
    end(run, event, JobState.SUCCEEDED);
    if (!run.isCleanup()) {
      long[] values = counters.valuesOf(event.getAttemptSucceeded().getCounters());
      learnSize(run, event.getAttemptSucceeded().getSize(), values);
      run.stage.successes.add(run);
      run.stage.counters.add(run, replaced, values, counters);
    }
  }

  private void end(Run run, Event event, JobState outcome) {
    run.endPosition = event.getPosition();
    run.endTime = event.getTime();
    run.outcome = outcome;
    // One that is killed in the same instant as another ends is killed because of that.
    if (outcome != JobState.KILLED || lastEnded == null || lastEnded.endTime < run.endTime) {
      lastEnded = run;
    }
    if (!run.worker.isFollowed()) {
      slots.vacate(run.worker.id);
    }
  }

  private void learnSize(Run run, long size, long[] values) {
    long bytes = Math.max(size, counters.largest(JobDialect.Gauge.INPUT_BYTES, values));
    run.inputBytes = Math.max(run.inputBytes, (float) bytes);
    long records = counters.largest(JobDialect.Gauge.INPUT_RECORDS, values);
    run.inputRecords = Math.max(run.inputRecords, (float) records);
  }

  private static int clamp(long millis) {
    return (int) Math.max(0, Math.min(Integer.MAX_VALUE, millis));
  }
}

package dev.reprise.recovery.debug;

import static java.util.Objects.requireNonNull;

import dev.reprise.events.EventCursor;
import dev.reprise.proto.AttemptProgressed;
import dev.reprise.proto.AttemptStarted;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.Summary;
import dev.reprise.proto.WorkerAttached;
import dev.reprise.proto.WorkerLaunched;
import dev.reprise.proto.debug.Moment;
import dev.reprise.proto.debug.Timeline;
import dev.reprise.recovery.source.HistorySource;
import dev.reprise.recovery.source.Point;
import dev.reprise.state.Events;
import dev.reprise.state.Job;
import dev.reprise.state.JobSpecs;
import dev.reprise.state.Stage;
import dev.reprise.state.State;
import dev.reprise.state.Summaries;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * An opened history. It is replayed once, through {@link State#apply}, and keeps how the state's
 * figures changed. After that any position is as near as any other. Not safe for concurrent use.
 */
public final class Recording {
  /** What a job costs by itself, in tasks. */
  private static final int TASKS_PER_JOB = 50;

  private final HistorySource source;
  private final long mostTasks;
  private final State state;
  private final long basePosition;
  private final Series clock = new Series();
  private final List<JobRecord> jobs = new ArrayList<>();
  private final Map<String, JobRecord> present = new HashMap<>();
  private final Map<String, WorkerRecord> workers = new HashMap<>();
  private Timeline.Outage lastRestart = Timeline.Outage.getDefaultInstance();
  private boolean onCluster;
  private long firstTime;
  private long tasks;

  private Recording(HistorySource source, long mostTasks) throws IOException {
    this.source = source;
    this.mostTasks = mostTasks;
    state = source.base();
    basePosition = state.position();
    if (basePosition > 0) {
      clock.add(basePosition, state.time());
      firstTime = state.time();
      for (Job job : state.jobs()) {
        makeRoomFor(job.spec());
        begin(job);
      }
    }
  }

  public static Recording of(HistorySource source) throws IOException {
    return of(source, Long.MAX_VALUE);
  }

  /** Keeps within a size by letting go of the oldest archived jobs, and fails if that won't do. */
  public static Recording of(HistorySource source, long mostTasks) throws IOException {
    Recording recording = new Recording(source, mostTasks);
    recording.catchUp();
    return recording;
  }

  /** Reads what the history has gained. */
  public void catchUp() throws IOException {
    try (EventCursor events = source.after(state.position())) {
      for (Event event = events.next(); event != null; event = events.next()) {
        accept(event);
      }
    }
  }

  private void accept(Event event) throws IOException {
    long before = state.time();
    if (state.position() == 0) {
      firstTime = event.getTime();
    }
    if (event.hasJobSubmitted()) {
      makeRoomFor(event.getJobSubmitted().getSpec());
    }
    source.apply(state, withoutPayloads(event));
    clock.add(event.getPosition(), event.getTime() - before);
    switch (event.getKindCase()) {
      case MASTER_STARTED -> {
        onCluster = !event.getMasterStarted().getContainer().isEmpty();
        lastRestart =
            Timeline.Outage.newBuilder()
                .setFrom(before)
                .setTo(event.getTime())
                .setRestart(true)
                .build();
      }
      case TICKED -> tick(event);
      case ATTEMPT_PROGRESSED -> {
        // Most of a history, and the ticks sample what it does to the state.
        AttemptProgressed progress = event.getAttemptProgressed();
        if (progress.hasCounters() || progress.getSize() > 0) {
          acceptOfJob(event, progress.getAttempt().getJob());
        }
      }
      case WORKER_LAUNCHED -> {
        WorkerLaunched launched = event.getWorkerLaunched();
        WorkerRecord worker = follow(launched.getWorker(), launched.getNode());
        worker.launchTime = event.getTime();
        worker.nodeWebPort = launched.getNodeWebPort();
      }
      case WORKER_ATTACHED -> {
        WorkerAttached attached = event.getWorkerAttached();
        WorkerRecord worker = follow(attached.getWorker(), attached.getNode());
        worker.attachTime = worker.attachTime > 0 ? worker.attachTime : event.getTime();
      }
      case WORKER_LOST -> {
        String worker = event.getWorkerLost().getWorker();
        workers.remove(worker);
        state.activeJobs().forEach(job -> recordOf(job).slots.vacate(worker));
      }
      default -> acceptOfJob(event, Events.jobOf(event));
    }
  }

  /** They mean nothing to the state, and would be half of its heap. */
  private static Event withoutPayloads(Event event) {
    if (event.hasJobSubmitted()) {
      Event.Builder slim = event.toBuilder();
      slim.getJobSubmittedBuilder()
          .getSpecBuilder()
          .getStagesBuilderList()
          .forEach(stage -> stage.clearTaskPayloads().clearTaskPreferences());
      return slim.build();
    }
    return event.hasTaskSucceeded()
        ? event.toBuilder()
            .setTaskSucceeded(event.getTaskSucceeded().toBuilder().clearResult())
            .build()
        : event;
  }

  private void tick(Event event) {
    long stalled = event.getTicked().getStalledMillis();
    for (Job job : state.activeJobs()) {
      JobRecord record = recordOf(job);
      for (Stage stage : job.stages()) {
        if (stage.runningAttempts() > 0) {
          record.stage(stage.name()).measureProgress(stage, event.getPosition());
        }
      }
      if (stalled > 0 && !job.isFinished()) {
        record.outages.add(
            Timeline.Outage.newBuilder()
                .setFrom(Math.max(job.submitTime(), event.getTime() - stalled))
                .setTo(event.getTime())
                .build());
      }
    }
  }

  private void acceptOfJob(Event event, String id) {
    Job job = state.job(id);
    if (job == null) {
      JobRecord dropped = present.remove(id);
      if (dropped != null) {
        dropped.dropPosition = event.getPosition();
      }
      return;
    }
    JobRecord record = present.get(job.id());
    if (event.hasJobSubmitted()) {
      begin(job);
    } else if (record != null) {
      if (event.hasJobResumed()) {
        record.outages.add(lastRestart);
      }
      record.accept(event, job, this::workerOf);
    }
  }

  private void makeRoomFor(JobSpec spec) throws IOException {
    tasks += TASKS_PER_JOB + JobSpecs.tasksOf(spec);
    for (Iterator<JobRecord> oldest = jobs.iterator(); tasks > mostTasks && oldest.hasNext(); ) {
      JobRecord record = oldest.next();
      Job job = state.job(record.id);
      if (job == null || job.isArchived() || record.dropPosition != Run.NEVER) {
        oldest.remove();
        present.remove(record.id, record);
        tasks -=
            TASKS_PER_JOB + record.stages.values().stream().mapToLong(StageRecord::tasks).sum();
      }
    }
    if (tasks > mostTasks) {
      throw new IOException(
          "this master has heap to show only about "
              + Words.count(mostTasks, "task")
              + "; open "
              + source.name()
              + " with `reprise ui`");
    }
  }

  private void begin(Job job) {
    JobRecord record = new JobRecord(job, state.position(), onCluster || source.isConverted());
    jobs.add(record);
    present.put(job.id(), record);
  }

  private JobRecord recordOf(Job job) {
    return requireNonNull(present.get(job.id()));
  }

  private WorkerRecord follow(String id, String node) {
    return workers.computeIfAbsent(id, key -> new WorkerRecord(id, node));
  }

  private WorkerRecord workerOf(AttemptStarted start) {
    WorkerRecord known = workers.get(start.getWorker());
    return known != null ? known : new WorkerRecord(start.getWorker(), start.getNode());
  }

  public long lastPosition() {
    return state.position();
  }

  /** The position of the last event up to the point. A step is taken from the given position. */
  public long positionOf(Point point, long from) {
    return Math.max(
        basePosition,
        switch (point.kind()) {
          case POSITION -> clock.floor(point.amount());
          case TIME -> clock.lastWithin(point.amount());
          case ELAPSED -> clock.lastWithin(firstTime + point.amount());
          case STEP_IN_EVENTS -> clock.step(from, point.amount());
          case STEP_IN_TIME -> clock.lastWithin(Math.max(firstTime, timeAt(from)) + point.amount());
        });
  }

  private long timeAt(long position) {
    return clock.at(position, 1)[0];
  }

  /** The jobs that the state has after the position, in order of submission. */
  public List<JobView> jobsAt(long upTo) {
    long position = Math.min(upTo, state.position());
    long time = timeAt(position);
    return jobs.stream()
        .filter(job -> job.firstPosition <= position && position < job.dropPosition)
        .map(job -> new JobView(job, position, time, source.limits()))
        .toList();
  }

  /** Every job of the history, each as it was last seen. */
  public List<JobView> jobs() {
    return jobs.stream()
        .map(job -> new JobView(job, state.position(), state.time(), source.limits()))
        .toList();
  }

  /** What {@link Summaries#of(State)} gives after a replay up to the position. */
  public Summary summaryAt(long position) {
    return Summary.newBuilder()
        .setPosition(clock.floor(position))
        .setTime(timeAt(position))
        .addAllJobs(jobsAt(position).stream().map(JobView::summary).toList())
        .build();
  }

  /** With the details of one job: the one named, or else the latest. */
  public Moment momentAt(long position, String job) {
    Moment.Builder moment =
        Moment.newBuilder()
            .setHistory(source.name())
            .setSummary(summaryAt(position))
            .setFirstTime(firstTime)
            .setLastTime(state.time())
            .setLive(source.canGrow());
    jobAt(position, job).ifPresent(view -> moment.setJob(view.moment(state.time())));
    return moment.build();
  }

  /** The empty id stands for the latest job. */
  public Optional<JobView> jobAt(long position, String id) {
    return jobsAt(position).stream()
        .filter(view -> id.isEmpty() || view.id().equals(id))
        .reduce((earlier, later) -> later);
  }
}

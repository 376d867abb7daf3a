package dev.reprise.engine.metrics;

import static java.util.Objects.requireNonNull;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import dev.reprise.proto.api.WorkerInfo;
import dev.reprise.state.Events;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.ClassLoaderMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One master's meters. Events feed the counters and timers; gauges show a census, since they count
 * what earlier masters began too. Every label's values are those of an enum.
 */
public final class SessionMetrics implements AutoCloseable {
  public static final String MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private static final Duration[] BUCKETS =
      LongStream.of(10, 30, 100, 300, 1_000, 3_000, 10_000, 30_000, 120_000, 600_000, 3_600_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final JvmGcMetrics collections = new JvmGcMetrics();
  private final Map<Event.KindCase, Counter> events = new EnumMap<>(Event.KindCase.class);
  private final Map<JobState, Timer> jobDurations =
      timers("reprise.job.duration", "From a job's submission to its end");
  private final Map<JobState, Timer> attemptDurations =
      timers("reprise.attempt.duration", "Of the attempts that this master started");
  private final Map<String, Long> submissions;
  private final Map<AttemptId, Long> starts = new HashMap<>();
  private volatile Census census = new Census(0, Map.of(), Map.of(), 0, 0);

  /** Takes the submission times of the jobs that are unfinished before its first event. */
  public SessionMetrics(Map<String, Long> unfinishedJobs) {
    submissions = new HashMap<>(unfinishedJobs);
    for (Event.KindCase kind : Event.KindCase.values()) {
      if (kind != Event.KindCase.KIND_NOT_SET) {
        events.put(
            kind,
            Counter.builder("reprise.events")
                .description("Events that this master has journalled")
                .tag("kind", label(kind))
                .register(registry));
      }
    }
    addGauges();
    List.of(
            collections,
            new JvmMemoryMetrics(),
            new JvmThreadMetrics(),
            new ClassLoaderMetrics(),
            new FileDescriptorMetrics(),
            new ProcessorMetrics(),
            new UptimeMetrics())
        .forEach(binder -> binder.bindTo(registry));
  }

  private void addGauges() {
    for (JobState state : JobState.values()) {
      if (state != JobState.UNRECOGNIZED) {
        Gauge.builder("reprise.jobs", () -> census.jobsIn(state))
            .description("Jobs that the session answers for")
            .tag("state", label(state))
            .register(registry);
      }
    }
    for (WorkerInfo.State state : WorkerInfo.State.values()) {
      if (state != WorkerInfo.State.UNRECOGNIZED) {
        Gauge.builder("reprise.workers", () -> census.workersIn(state))
            .description("Workers that the session has")
            .tag("state", label(state))
            .register(registry);
      }
    }
    Gauge.builder("reprise.attempts.running", () -> census.runningAttempts())
        .description("Attempts that are running")
        .register(registry);
    Gauge.builder("reprise.tasks.waiting", () -> census.waitingTasks())
        .description("Tasks that are ready, and lack only a worker")
        .register(registry);
  }

  private Map<JobState, Timer> timers(String name, String description) {
    Map<JobState, Timer> timers = new EnumMap<>(JobState.class);
    for (JobState end : List.of(JobState.SUCCEEDED, JobState.FAILED, JobState.KILLED)) {
      timers.put(
          end,
          Timer.builder(name)
              .description(description)
              .tag("state", label(end))
              .serviceLevelObjectives(BUCKETS)
              .register(registry));
    }
    return timers;
  }

  private static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }

  /** Takes each event in order, on one thread at a time. */
  public void accept(Event event) {
    requireNonNull(events.get(event.getKindCase())).increment();
    switch (event.getKindCase()) {
      case JOB_SUBMITTED -> submissions.put(Events.jobOf(event), event.getTime());
      case JOB_FINISHED ->
          time(
              jobDurations.get(event.getJobFinished().getState()),
              submissions.remove(Events.jobOf(event)),
              event);
      case ATTEMPT_STARTED -> starts.put(event.getAttemptStarted().getAttempt(), event.getTime());
      case ATTEMPT_SUCCEEDED -> endAttempt(JobState.SUCCEEDED, event);
      case ATTEMPT_FAILED -> endAttempt(JobState.FAILED, event);
      case ATTEMPT_KILLED -> endAttempt(JobState.KILLED, event);
      default -> {}
    }
  }

  private void endAttempt(JobState end, Event event) {
    time(attemptDurations.get(end), starts.remove(Events.attemptOf(event)), event);
  }

  private static void time(@Nullable Timer timer, @Nullable Long start, Event end) {
    if (timer != null && start != null) {
      timer.record(Duration.ofMillis(end.getTime() - start));
    }
  }

  /** In Prometheus's text format. */
  public String scrape(Census present) {
    census = present;
    return registry.scrape();
  }

  @Override
  public void close() {
    collections.close();
    registry.close();
  }
}

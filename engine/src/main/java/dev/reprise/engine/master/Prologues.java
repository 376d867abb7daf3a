package dev.reprise.engine.master;

import dev.reprise.proto.Event;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import dev.reprise.state.Events;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The events before a job's submission that its own history needs: the start of its master, and of
 * the workers that it found waiting. A session's journal may have dropped them by the job's end.
 */
final class Prologues {
  private final Map<String, Map<Event.KindCase, Event>> workers = new HashMap<>();
  private final Map<String, List<Event>> byJob = new ConcurrentHashMap<>();
  private @Nullable Event master;

  /** Takes each durable event, on one thread. */
  void note(Event event) {
    switch (event.getKindCase()) {
      case MASTER_STARTED -> master = event;
      case WORKER_LAUNCHED, WORKER_ATTACHED ->
          workers
              .computeIfAbsent(Events.workerOf(event), id -> new EnumMap<>(Event.KindCase.class))
              .put(event.getKindCase(), event);
      case WORKER_RETIRED, WORKER_LOST -> workers.remove(Events.workerOf(event));
      case JOB_SUBMITTED ->
          byJob.put(Events.jobOf(event), before(event.getJobSubmitted().getSpec()));
      default -> {}
    }
  }

  private List<Event> before(JobSpec job) {
    Set<String> pools =
        job.getPoolsList().stream().map(PoolSpec::getName).collect(Collectors.toSet());
    return Stream.concat(
            Stream.ofNullable(master),
            workers.values().stream()
                .flatMap(events -> events.values().stream())
                .filter(event -> pools.contains(Events.poolOf(event))))
        .sorted(Comparator.comparingLong(Event::getPosition))
        .toList();
  }

  /** Null for a job that an earlier master accepted. */
  @Nullable List<Event> take(String job) {
    return byJob.remove(job);
  }
}

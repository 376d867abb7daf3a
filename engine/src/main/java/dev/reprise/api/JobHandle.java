package dev.reprise.api;

import dev.reprise.engine.Services;
import dev.reprise.engine.embedded.Backend;
import dev.reprise.engine.embedded.JobOutcome;
import dev.reprise.proto.Event;
import dev.reprise.proto.KillJob;
import java.io.IOException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * A job that an engine has accepted. Its streams signal on the engine's threads, on which a
 * subscriber may block.
 */
public final class JobHandle {
  private final String id;
  private final Backend backend;
  private final Scheduler subscribers;
  private volatile @Nullable JobResult result;

  JobHandle(String id, Backend backend, Scheduler subscribers) {
    this.id = id;
    this.backend = backend;
    this.subscribers = subscribers;
  }

  /** As given to {@link Graph#withId}, or made up. */
  public String id() {
    return id;
  }

  /**
   * Yields when the job's end is durable, however it ended. Fails if the engine is closed or loses
   * its journal first.
   */
  public Mono<JobResult> result() {
    return outcome().publishOn(subscribers);
  }

  /** Waits for {@link #result}. */
  public JobResult await() throws IOException {
    return Services.await(outcome().toFuture());
  }

  private Mono<JobResult> outcome() {
    return Mono.defer(
        () ->
            result != null
                ? Mono.just(result)
                : JobOutcome.of(backend.events(id, 0))
                    .map(outcome -> new JobResult(id, outcome))
                    .doOnNext(known -> result = known));
  }

  /**
   * The job's events after a position, or from its first for zero: those so far, then the rest as
   * they become durable. A slow subscriber slows nobody.
   */
  public Flux<Event> events(long after) {
    return JobOutcome.upToEnd(backend.events(id, after)).publishOn(subscribers);
  }

  /** As {@link #events}, but it blocks. Close it if you do not read it to its end. */
  public Stream<Event> eventStream(long after) {
    return JobOutcome.upToEnd(backend.events(id, after)).toStream();
  }

  /**
   * Kills the job, and returns once that is durable. Its result follows when its attempts have
   * stopped.
   *
   * @return false if it is too late
   */
  public boolean cancel() throws IOException {
    return backend
        .kill(KillJob.newBuilder().setJob(id).setReason("it was cancelled").build())
        .isEmpty();
  }
}

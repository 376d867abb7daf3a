package dev.reprise.events;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;

/** Batches without a timer: what queued during one write is the next write. */
public final class GroupCommit {
  /** Stores a group, and returns when it is durable. */
  public interface Writer<T> {
    void write(List<T> group) throws IOException;
  }

  private GroupCommit() {}

  /**
   * An operator that emits each group, in order and on the executor, once it has been written. At
   * most {@code capacity} items are unwritten at a time; beyond that the source is not asked for
   * more. A failed write is the stream's error, and nothing of that group or after it is emitted.
   * The subscriber must keep up, as one that only sends messages does.
   */
  public static <T> Function<Flux<T>, Flux<List<T>>> of(
      Writer<T> writer, Executor executor, int capacity) {
    return source ->
        Flux.create(
            sink -> {
              Drain<T> drain = new Drain<>(writer, executor, capacity, sink);
              sink.onDispose(drain);
              source.subscribe(drain);
            },
            FluxSink.OverflowStrategy.ERROR);
  }

  private static final class Drain<T> extends BaseSubscriber<T> {
    private final Writer<T> writer;
    private final Executor executor;
    private final int capacity;
    private final FluxSink<List<T>> written;
    private List<T> queued = new ArrayList<>();
    private @Nullable Runnable ending;
    private boolean writing;

    Drain(Writer<T> writer, Executor executor, int capacity, FluxSink<List<T>> written) {
      this.writer = writer;
      this.executor = executor;
      this.capacity = capacity;
      this.written = written;
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {
      request(capacity);
    }

    @Override
    protected synchronized void hookOnNext(T item) {
      queued.add(item);
      wake();
    }

    @Override
    protected synchronized void hookOnComplete() {
      ending = written::complete;
      wake();
    }

    @Override
    protected synchronized void hookOnError(Throwable error) {
      ending = () -> written.error(error);
      wake();
    }

    private void wake() {
      if (!writing) {
        writing = true;
        executor.execute(this::writeNext);
      }
    }

    private void writeNext() {
      List<T> group;
      Runnable end;
      synchronized (this) {
        group = queued;
        queued = new ArrayList<>();
        end = ending;
      }
      try {
        if (!group.isEmpty() && !written.isCancelled()) {
          writer.write(group);
          written.next(group);
          request(group.size());
        }
      } catch (IOException | RuntimeException e) {
        written.error(e);
        return;
      }
      if (end != null) {
        end.run();
        return;
      }
      synchronized (this) {
        writing = false;
        if (!queued.isEmpty() || ending != null) {
          wake();
        }
      }
    }
  }
}

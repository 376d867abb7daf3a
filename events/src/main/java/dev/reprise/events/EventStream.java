package dev.reprise.events;

import static java.util.Objects.requireNonNull;

import dev.reprise.proto.Event;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.core.scheduler.Scheduler;

/**
 * The durable events, for any number of subscribers. Each keeps its own position: it is served from
 * memory while it keeps up and from storage when it does not, so a slow one slows nobody.
 */
public final class EventStream {
  /** Where a subscriber that has fallen behind reads. */
  public interface Storage {
    /** Reads from after the position up to {@code last} at least, leaving out any unwanted. */
    EventCursor after(long position, long last) throws IOException;

    /**
     * How far it had best be asked to read just now: past the position, and at most to {@code
     * last}.
     */
    default long reach(long position, long last) {
      return last;
    }
  }

  private static final int PAGE_SIZE = 1_024;

  private final @Nullable Event[] recent;
  private final int kept;
  private final Set<Reader> readers = new CopyOnWriteArraySet<>();
  private long firstPosition;
  private long position;
  private boolean ended;
  private @Nullable Throwable failure;

  /**
   * Starts after the stored event at {@code position}.
   *
   * @param kept how many of the latest events are always in memory
   * @param capacity how many are, while a subscriber has yet to read them
   */
  public EventStream(long position, int kept, int capacity) {
    this.kept = kept;
    this.position = position;
    this.firstPosition = position + 1;
    this.recent = new Event[capacity];
  }

  /** Adds the next events, which must be in storage already. Never waits for a subscriber. */
  public void publish(List<Event> events) {
    synchronized (this) {
      for (Event event : events) {
        position = event.getPosition();
        recent[(int) (position % recent.length)] = event;
      }
      firstPosition = Math.max(firstPosition, position - recent.length + 1);
      long needed = position - kept + 1;
      for (Reader reader : readers) {
        // One that has fallen out of memory reads from storage, and must not hold memory for good.
        needed = reader.seen + 1 >= firstPosition ? Math.min(needed, reader.seen + 1) : needed;
      }
      for (; firstPosition < needed; firstPosition++) {
        recent[(int) (firstPosition % recent.length)] = null;
      }
    }
    readers.forEach(Reader::wake);
  }

  /** Ends each subscription, with the failure if there is one, once it has caught up. */
  public void end(@Nullable Throwable failure) {
    synchronized (this) {
      this.ended = true;
      this.failure = failure;
    }
    readers.forEach(Reader::wake);
  }

  /** Every event after the position, in order and in pages, read and emitted on the scheduler. */
  public Flux<List<Event>> after(long position, Storage storage, Scheduler scheduler) {
    return Flux.create(
        sink -> new Reader(position, storage, scheduler.createWorker(), sink).start());
  }

  private final class Reader {
    private final Storage storage;
    private final Scheduler.Worker worker;
    private final FluxSink<List<Event>> sink;
    private final AtomicBoolean scheduled = new AtomicBoolean();

    private @Nullable EventCursor cursor;
    private long cursorEnd;
    private volatile long seen;

    Reader(long seen, Storage storage, Scheduler.Worker worker, FluxSink<List<Event>> sink) {
      this.seen = seen;
      this.storage = storage;
      this.worker = worker;
      this.sink = sink;
    }

    void start() {
      readers.add(this);
      sink.onRequest(demand -> wake());
      sink.onCancel(this::wake);
    }

    private void wake() {
      if (scheduled.compareAndSet(false, true)) {
        try {
          worker.schedule(this::drain);
        } catch (RejectedExecutionException e) {
          // The subscription has just ended. The caller may be the publisher, which must not
          // suffer.
        }
      }
    }

    private void drain() {
      scheduled.set(false);
      try {
        while (!sink.isCancelled() && !hasSeenAll()) {
          List<Event> page = sink.requestedFromDownstream() > 0 ? nextPage() : List.of();
          if (page.isEmpty()) {
            return;
          }
          long reached = Math.max(seen, page.get(page.size() - 1).getPosition());
          seen = reached;
          sink.next(page);
        }
        stop(failure);
      } catch (IOException | RuntimeException e) {
        stop(e);
      }
    }

    private boolean hasSeenAll() {
      synchronized (EventStream.this) {
        return ended && seen >= position;
      }
    }

    private List<Event> nextPage() throws IOException {
      List<Event> page = new ArrayList<>();
      while (page.isEmpty()) {
        long published;
        synchronized (EventStream.this) {
          published = position;
          if (cursor == null && seen + 1 >= firstPosition) {
            for (long next = seen + 1; next <= Math.min(position, seen + PAGE_SIZE); next++) {
              page.add(requireNonNull(recent[(int) (next % recent.length)]));
            }
            return page;
          }
        }
        readStored(page, published);
      }
      return page;
    }

    /** Stops at what was published when the cursor was opened: the rest may not be durable. */
    private void readStored(List<Event> page, long published) throws IOException {
      if (cursor == null) {
        cursorEnd = storage.reach(seen, published);
        cursor = storage.after(seen, cursorEnd);
      }
      while (page.size() < PAGE_SIZE) {
        Event event = cursor.next();
        if (event == null || event.getPosition() > cursorEnd) {
          closeCursor();
          seen = cursorEnd;
          return;
        }
        page.add(event);
      }
    }

    private void closeCursor() throws IOException {
      EventCursor open = cursor;
      cursor = null;
      if (open != null) {
        open.close();
      }
    }

    private void stop(@Nullable Throwable error) {
      readers.remove(this);
      // Stays set, so that nothing is scheduled on the disposed worker.
      scheduled.set(true);
      try {
        closeCursor();
      } catch (IOException e) {
        error = error == null ? e : error;
      }
      if (error == null || sink.isCancelled()) {
        sink.complete();
      } else {
        sink.error(error);
      }
      worker.dispose();
    }
  }
}

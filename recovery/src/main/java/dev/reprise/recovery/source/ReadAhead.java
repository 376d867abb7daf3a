package dev.reprise.recovery.source;

import dev.reprise.events.EventCursor;
import dev.reprise.proto.Event;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the next pages of events on another thread, while the caller applies this one. That is
 * about half of a replay. A history of one page starts no thread.
 */
final class ReadAhead implements EventCursor {
  private static final int PAGE_EVENTS = 4_096;

  /** More than one, or each thread would wait for the other to wake at every page. */
  private static final int PAGES_AHEAD = 3;

  /** A failure is met only by a caller who reads that far. */
  private record Page(Iterator<Event> events, boolean isLast, @Nullable IOException failure) {}

  private final EventCursor source;
  private final long after;
  private final ExecutorService reader =
      Executors.newSingleThreadExecutor(
          task -> {
            Thread thread = new Thread(task, "reprise-read-ahead");
            thread.setDaemon(true);
            return thread;
          });
  private final Queue<CompletableFuture<Page>> upcoming = new ArrayDeque<>();
  private Page page = new Page(Collections.emptyIterator(), false, null);
  private volatile boolean hasEnded;

  /** Leaves out the events up to the position. */
  ReadAhead(EventCursor source, long after) {
    this.source = source;
    this.after = after;
  }

  @Override
  public @Nullable Event next() throws IOException {
    while (!page.events().hasNext()) {
      if (page.failure() != null) {
        throw page.failure();
      }
      if (page.isLast()) {
        return null;
      }
      page = upcoming.isEmpty() ? read() : upcoming.remove().join();
      while (!page.isLast() && upcoming.size() < PAGES_AHEAD) {
        upcoming.add(CompletableFuture.supplyAsync(this::read, reader));
      }
    }
    return page.events().next();
  }

  private Page read() {
    List<Event> events = new ArrayList<>(PAGE_EVENTS);
    try {
      while (!hasEnded && events.size() < PAGE_EVENTS) {
        Event event = source.next();
        if (event == null) {
          hasEnded = true;
        } else if (event.getPosition() > after) {
          events.add(event);
        }
      }
      return new Page(events.iterator(), hasEnded, null);
    } catch (IOException e) {
      hasEnded = true;
      return new Page(events.iterator(), true, e);
    }
  }

  @Override
  public void close() throws IOException {
    hasEnded = true;
    try (source) {
      upcoming.forEach(unread -> unread.handle((page, failure) -> true).join());
      reader.shutdown();
    }
  }
}

package dev.reprise.recovery.source;

import dev.reprise.events.EventCursor;
import dev.reprise.proto.Event;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the next page of events on another thread, while the caller applies this one. That is
 * about half of a replay. A history of one page starts no thread.
 */
final class ReadAhead implements EventCursor {
  private static final int PAGE_EVENTS = 4_096;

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
  private Page page = new Page(Collections.emptyIterator(), false, null);
  private @Nullable CompletableFuture<Page> upcoming;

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
      page = upcoming == null ? read() : upcoming.join();
      upcoming = page.isLast() ? null : CompletableFuture.supplyAsync(this::read, reader);
    }
    return page.events().next();
  }

  private Page read() {
    List<Event> events = new ArrayList<>(PAGE_EVENTS);
    try {
      for (Event event = source.next(); event != null; event = source.next()) {
        if (event.getPosition() > after) {
          events.add(event);
        }
        if (events.size() == PAGE_EVENTS) {
          return new Page(events.iterator(), false, null);
        }
      }
      return new Page(events.iterator(), true, null);
    } catch (IOException e) {
      return new Page(events.iterator(), true, e);
    }
  }

  @Override
  public void close() throws IOException {
    try (source) {
      if (upcoming != null) {
        upcoming.handle((unread, failure) -> true).join();
      }
      reader.shutdown();
    }
  }
}

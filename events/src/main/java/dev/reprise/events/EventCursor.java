package dev.reprise.events;

import dev.reprise.proto.Event;
import java.io.Closeable;
import java.io.IOException;
import java.util.Iterator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stored events, read in order of position. */
public interface EventCursor extends Closeable {
  /** The next event, or null at the end. */
  @Nullable Event next() throws IOException;

  /** Reads the stream lazily, and closes it when closed. */
  static EventCursor of(Stream<Event> stream) {
    Iterator<Event> events = stream.iterator();
    return new EventCursor() {
      @Override
      public @Nullable Event next() {
        return events.hasNext() ? events.next() : null;
      }

      @Override
      public void close() {
        stream.close();
      }
    };
  }
}

package dev.reprise.events;

import dev.reprise.proto.Event;
import java.io.Closeable;
import java.io.IOException;
import java.util.Iterator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Stored events, read in order of position. */
public interface EventCursor extends Closeable {
  /** The next event, or null at the end. */
  @Nullable Event next() throws IOException;

  /** The rest of the events, each read when it is asked for. It does not close the cursor. */
  default Flux<Event> toFlux() {
    return Flux.generate(
        sink -> {
          try {
            Event event = next();
            if (event == null) {
              sink.complete();
            } else {
              sink.next(event);
            }
          } catch (IOException e) {
            sink.error(e);
          }
        });
  }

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

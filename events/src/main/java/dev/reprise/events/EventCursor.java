package dev.reprise.events;

import dev.reprise.proto.Event;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Stored events, read in order of position. */
public interface EventCursor extends Closeable {
  /** The next event, or null at the end. */
  @Nullable Event next() throws IOException;
}

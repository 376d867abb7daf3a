package dev.reprise.recovery.source;

import dev.reprise.events.EventCursor;
import dev.reprise.proto.Event;
import dev.reprise.state.State;
import java.io.IOException;
import java.util.List;

/** A history that can be read any number of times. Reading never changes it. */
public interface HistorySource {
  /** A state, and whether the history ran out before the position that was asked for. */
  record Replay(State state, boolean isExhausted) {}

  /** For people. */
  String name();

  /** The events after the position, as far as they go now. */
  EventCursor after(long position) throws IOException;

  /** As {@link #after}, but quicker, since the events may come with their counters empty. */
  default EventCursor skimAfter(long position) throws IOException {
    return after(position);
  }

  /** The state before the first event that can still be read. */
  default State base() throws IOException {
    return new State();
  }

  /** Whether a later reading may find more. */
  default boolean canGrow() {
    return false;
  }

  /** What this history cannot tell, in sentences. */
  default List<String> limits() {
    return List.of();
  }

  /** Whether its events were made from another master's record, which has no progress or ticks. */
  default boolean isConverted() {
    return false;
  }

  /** Applies the events up to and including the one at the position, or to the end. */
  default Replay replay(long upTo) throws IOException {
    State state = base();
    try (EventCursor events = skimAfter(state.position())) {
      while (state.position() < upTo) {
        Event event = events.next();
        if (event == null || event.getPosition() > upTo) {
          return new Replay(state, event == null);
        }
        apply(state, event);
      }
    }
    return new Replay(state, false);
  }

  /** Takes an impossible event for what it is here: a fault of the history. */
  default void apply(State state, Event event) throws IOException {
    try {
      state.apply(event);
    } catch (IllegalStateException e) {
      throw faultOf(event, e);
    }
  }

  default IOException faultOf(Event event, IllegalStateException cause) {
    return new IOException(
        name() + ": event " + event.getPosition() + " is impossible: " + cause.getMessage(), cause);
  }
}

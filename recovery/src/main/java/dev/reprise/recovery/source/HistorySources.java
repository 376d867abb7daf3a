package dev.reprise.recovery.source;

import dev.reprise.events.EventCursor;
import dev.reprise.proto.Event;
import dev.reprise.recovery.Folder;
import dev.reprise.recovery.History;
import dev.reprise.state.State;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.ServiceLoader;

/** Opens histories. */
public final class HistorySources {
  private HistorySources() {}

  /** A journal, whose master may be running. */
  public static HistorySource ofJournal(String name, Folder journal) {
    return new Stored(
        name, () -> History.ofJournal(journal), after -> History.ofJournal(journal, after), true);
  }

  /** One job's file, in Reprise's format or any that a {@link HistoryFormat} knows. */
  public static HistorySource ofFile(Folder folder, String name) throws IOException {
    byte[] start;
    try (InputStream file = folder.read(name)) {
      start = file.readNBytes(HistoryFormat.START_BYTES);
    }
    for (HistoryFormat format : ServiceLoader.load(HistoryFormat.class)) {
      if (format.recognises(start)) {
        try (InputStream file = folder.read(name)) {
          return new Converted(folder.locate(name), format.read(file), format.limits());
        } catch (IOException e) {
          throw new IOException(folder.locate(name) + ": " + e.getMessage(), e);
        }
      }
    }
    Whole whole = () -> History.ofFile(folder, name);
    return new Stored(folder.locate(name), whole, after -> whole.open(), false);
  }

  private interface Whole {
    History open() throws IOException;
  }

  private interface Rest {
    /** May begin earlier. */
    History open(long after) throws IOException;
  }

  private record Stored(String name, Whole whole, Rest rest, boolean canGrow)
      implements HistorySource {
    @Override
    public State base() throws IOException {
      try (History history = whole.open()) {
        return history.startingState();
      }
    }

    @Override
    public EventCursor after(long position) throws IOException {
      return new ReadAhead(rest.open(position), position);
    }

    @Override
    public EventCursor skimAfter(long position) throws IOException {
      return new ReadAhead(rest.open(position).skippingCounters(), position);
    }

    /** Only the history's own replay can name the file and offset of an impossible event. */
    @Override
    public IOException faultOf(Event event, IllegalStateException cause) {
      try (History history = whole.open()) {
        history.replay(history.startingState(), event.getPosition());
        return HistorySource.super.faultOf(event, cause);
      } catch (IOException e) {
        return e;
      }
    }
  }

  private record Converted(String name, List<Event> events, List<String> limits)
      implements HistorySource {
    @Override
    public EventCursor after(long position) {
      return EventCursor.of(events.stream().skip(position));
    }

    @Override
    public boolean isConverted() {
      return true;
    }
  }
}

package dev.reprise.recovery;

import dev.reprise.events.EventCursor;
import dev.reprise.proto.Event;
import dev.reprise.proto.Snapshot;
import dev.reprise.proto.Ticked;
import dev.reprise.state.Snapshots;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Events and folders for tests that care about storage, not meaning. */
final class Samples {
  private Samples() {}

  static List<Event> ticks(long first, long last) {
    return LongStream.rangeClosed(first, last)
        .mapToObj(
            position ->
                Event.newBuilder()
                    .setPosition(position)
                    .setTime(position)
                    .setTicked(Ticked.getDefaultInstance())
                    .build())
        .toList();
  }

  static Journal lead(Folder folder) throws IOException {
    return Journal.takeOver(folder, "journal").journal();
  }

  static List<Event> drain(EventCursor cursor) throws IOException {
    try (cursor) {
      List<Event> events = new ArrayList<>();
      for (Event event = cursor.next(); event != null; event = cursor.next()) {
        events.add(event);
      }
      return events;
    }
  }

  static List<Event> read(Folder folder) throws IOException {
    return drain(History.ofJournal(folder, 0));
  }

  static Snapshot snapshotOf(Folder folder) throws IOException {
    return Snapshots.take(Journal.peek(folder));
  }
}

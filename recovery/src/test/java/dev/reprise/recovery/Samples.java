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

  /** So many times: two ticks, then a snapshot that trims. */
  static void advance(Journal journal, int snapshots) throws IOException {
    for (int count = 0; count < snapshots; count++) {
      long end = Journal.peek(journal.folder()).position();
      journal.append(ticks(end + 1, end + 2), false);
      journal.snapshot(snapshotOf(journal.folder()), true);
    }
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

package dev.reprise.recovery;

import static dev.reprise.recovery.Samples.drain;
import static dev.reprise.recovery.Samples.lead;
import static dev.reprise.recovery.Samples.ticks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.events.EventCursor;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobStarted;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EventStoreTest {
  /** Shared, because the native library is unpacked into the first store's folder. */
  @TempDir static Path stores;

  @TempDir Path path;
  private Path storeFolder;
  private Journal journal;

  @BeforeEach
  void fillBoth() throws IOException {
    storeFolder = stores.resolve(path.getFileName());
    journal = lead(new LocalFolder(path));
    journal.append(ticks(1, 9), false);
    try (EventStore store = EventStore.open(storeFolder, journal, 0, 0)) {
      store.append(ticks(1, 6));
    }
  }

  @AfterEach
  void closeJournal() {
    journal.close();
  }

  private void assertRebuiltFromTheSnapshot(Journal current, long recovered) throws IOException {
    try (EventStore store = EventStore.open(storeFolder, current, 2, recovered)) {
      assertThat(store.end()).isEqualTo(2);
      assertThat(store.covers(0, 2)).isFalse();
      assertThat(drain(store.after(0, ""))).isEmpty();
    }
  }

  @Test
  void aMatchingStoreIsKeptAndNeedsOnlyTheTail() throws IOException {
    try (EventStore store = EventStore.open(storeFolder, journal, 2, 9)) {
      assertThat(store.end()).isEqualTo(6);
      assertThat(store.covers(0, 6)).isTrue();
      assertThat(drain(store.after(3, ""))).isEqualTo(ticks(4, 6));
    }
  }

  @Test
  void aStoreThatIsAheadOfTheJournalIsDiscarded() throws IOException {
    assertRebuiltFromTheSnapshot(journal, 5);
  }

  @ParameterizedTest
  @CsvSource({"another journal, 0", "journal, 100"})
  void aStoreOfAnotherJournalOrOfReplacedEventsIsDiscarded(
      String id, long later, @TempDir Path elsewhere) throws IOException {
    try (Journal other = Journal.takeOver(new LocalFolder(elsewhere), id).journal()) {
      other.append(
          ticks(1, 9).stream()
              .map(event -> event.toBuilder().setTime(event.getTime() + later).build())
              .toList(),
          false);

      assertRebuiltFromTheSnapshot(other, 9);
    }
  }

  @Test
  void aDamagedStoreIsDiscarded() throws IOException {
    Files.writeString(storeFolder.resolve("db/CURRENT"), "damaged");

    assertRebuiltFromTheSnapshot(journal, 9);
  }

  @Test
  void droppingFreesTheDiskAndRefusesReadersOfWhatIsGone() throws IOException {
    long[] bytes = new long[201];
    try (EventStore store = EventStore.open(storeFolder, journal, 0, 9)) {
      EventCursor slow = store.after(0, "");
      for (int round = 1; round <= 200; round++) {
        long end = store.end();
        store.append(
            LongStream.rangeClosed(end + 1, end + 200)
                .mapToObj(
                    position ->
                        Event.newBuilder()
                            .setPosition(position)
                            .setJobStarted(JobStarted.newBuilder().setJob("job" + position / 40))
                            .build())
                .toList());
        store.dropUpTo(end);
        try (Stream<Path> files = Files.list(storeFolder.resolve("db"))) {
          bytes[round] = files.mapToLong(file -> file.toFile().length()).sum();
        }
      }

      long base = store.end() - 200;
      assertThat(drain(store.after(base, ""))).hasSize(200);
      assertThat(drain(store.after(base, "job" + (base / 40 + 1)))).hasSize(40);
      assertThat(store.covers(base - 1, base)).isFalse();
      assertThatThrownBy(slow::next).isInstanceOf(TrimmedException.class);
    }
    assertThat(LongStream.of(bytes).max().orElseThrow()).isLessThan(100_000);
  }

  @Test
  void oneJobsEventsAreFoundAmongThoseOfOthers() throws IOException {
    List<Event> events =
        LongStream.rangeClosed(7, 5_000)
            .mapToObj(
                position ->
                    Event.newBuilder()
                        .setPosition(position)
                        .setJobStarted(
                            JobStarted.newBuilder().setJob(position % 2 == 0 ? "job1" : "job10"))
                        .build())
            .toList();
    try (EventStore store = EventStore.open(storeFolder, journal, 0, 9)) {
      store.append(events);

      assertThat(drain(store.after(10, "job1")))
          .isEqualTo(
              events.stream()
                  .filter(event -> event.getPosition() > 10 && event.getPosition() % 2 == 0)
                  .toList());
    }
  }
}

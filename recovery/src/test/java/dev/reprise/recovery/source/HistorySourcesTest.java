package dev.reprise.recovery.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.events.EventCursor;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobArchived;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobSubmitted;
import dev.reprise.proto.Ticked;
import dev.reprise.recovery.Excerpt;
import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Histories of several pages, which are decoded ahead of their reader. */
class HistorySourcesTest {
  private static final int EVENTS = 10_000;

  @TempDir Path folder;

  /** A submission, ticks, and then these. */
  private HistorySource write(Event.Builder... last) throws IOException {
    Stream<Event.Builder> kinds =
        Stream.of(
                Stream.of(
                    Event.newBuilder()
                        .setJobSubmitted(
                            JobSubmitted.newBuilder().setSpec(JobSpec.newBuilder().setId("job")))),
                Stream.generate(() -> Event.newBuilder().setTicked(Ticked.getDefaultInstance()))
                    .limit(EVENTS - 1),
                Stream.of(last))
            .flatMap(part -> part);
    long[] position = {0};
    Excerpt.write(
        new LocalFolder(folder),
        "job",
        EventCursor.of(
            kinds.map(kind -> kind.setPosition(++position[0]).setTime(position[0]).build())));
    return HistorySources.ofFile(new LocalFolder(folder), Excerpt.fileName("job"));
  }

  @Test
  void everyEventComesOnceAndInOrder() throws IOException {
    List<Long> positions = new ArrayList<>();
    try (EventCursor events = write().after(7)) {
      for (Event event = events.next(); event != null; event = events.next()) {
        positions.add(event.getPosition());
      }
    }

    assertThat(positions).isEqualTo(LongStream.rangeClosed(8, EVENTS).boxed().toList());
  }

  @Test
  void damageStopsOnlyAReplayThatReachesIt() throws IOException {
    HistorySource history = write();
    byte[] bytes = Files.readAllBytes(folder.resolve("job.events"));
    bytes[bytes.length - 6] ^= 1;
    Files.write(folder.resolve("job.events"), bytes);

    long beforeLastBatch = EVENTS * 9 / 10;
    assertThat(history.replay(beforeLastBatch).state().position()).isEqualTo(beforeLastBatch);
    assertThatThrownBy(() -> history.replay(EVENTS)).hasMessageContaining("damaged");
  }

  @Test
  void anImpossibleEventIsNamedWithItsOffset() throws IOException {
    HistorySource history =
        write(Event.newBuilder().setJobArchived(JobArchived.newBuilder().setJob("job")));

    assertThatThrownBy(() -> history.replay(Long.MAX_VALUE))
        .hasMessageMatching(".*job.events, offset \\d+: event 10001 is impossible: .*");
  }
}

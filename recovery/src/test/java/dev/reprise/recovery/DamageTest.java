package dev.reprise.recovery;

import static dev.reprise.recovery.Samples.lead;
import static dev.reprise.recovery.Samples.read;
import static dev.reprise.recovery.Samples.ticks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.proto.Event;
import dev.reprise.proto.FileHeader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A history that ends early is shorter; a history that is damaged is an error, never shorter. */
class DamageTest {
  @TempDir Path path;
  private LocalFolder folder;
  private Path segment;
  private byte[] bytes;

  /** Where the header and each of three batches of two events end. */
  private final List<Integer> ends = new ArrayList<>();

  @BeforeEach
  void write() throws IOException {
    folder = new LocalFolder(path);
    segment = path.resolve("00000001.segment");
    try (Journal journal = lead(folder)) {
      ends.add((int) Files.size(segment));
      for (int first = 1; first < 6; first += 2) {
        journal.append(ticks(first, first + 1), false);
        ends.add((int) Files.size(segment));
      }
    }
    bytes = Files.readAllBytes(segment);
  }

  @Test
  void cutAtAnyByteTheWholeBatchesAreUsed() throws IOException {
    for (int length = 0; length <= bytes.length; length++) {
      Files.write(segment, Arrays.copyOf(bytes, length));
      int cut = length;
      long wholeBatches = ends.stream().skip(1).filter(end -> end <= cut).count();

      assertThat(read(folder)).as("cut at %d", length).isEqualTo(ticks(1, 2 * wholeBatches));
    }
  }

  @Test
  void aMasterGoesOnAfterATornBatch() throws IOException {
    Files.write(segment, Arrays.copyOf(bytes, bytes.length - 5));

    try (Journal journal = lead(folder)) {
      journal.append(ticks(5, 9), false);
    }

    assertThat(read(folder)).isEqualTo(ticks(1, 9));
  }

  @Test
  void zerosAfterAPowerCutAreATornEnd() throws IOException {
    for (int from = ends.get(2); from <= bytes.length - Frames.CHECKSUM_BYTES; from++) {
      Files.write(segment, Arrays.copyOf(Arrays.copyOf(bytes, from), bytes.length + 100));

      assertThat(read(folder)).as("zeros from %d", from).isEqualTo(ticks(1, 4));
    }
  }

  @Test
  void anyFlippedBitIsNamedWithTheOffsetOfItsFrame() throws IOException {
    List<Integer> starts = Stream.concat(Stream.of(0, 8, 12), ends.stream()).toList();
    for (int bit = 0; bit < 8 * bytes.length; bit++) {
      int offset = bit / 8;
      byte[] damaged = bytes.clone();
      damaged[offset] ^= (byte) (1 << bit % 8);
      Files.write(segment, damaged);
      int frame = starts.stream().filter(start -> start <= offset).reduce(0, Math::max);

      assertThatThrownBy(() -> read(folder), "bit %d", bit)
          .isInstanceOf(HistoryException.class)
          .hasMessageStartingWith(segment + ", offset " + frame + ": ");
    }
  }

  @Test
  void aSegmentThatEndsBeforeItsSuccessorBeginsIsAnError() throws IOException {
    lead(folder).close();
    Files.write(segment, Arrays.copyOf(bytes, ends.get(2)));

    assertThatThrownBy(() -> read(folder))
        .hasMessage(
            segment
                + ", offset "
                + ends.get(2)
                + ": it ends at event 4, but the next segment follows event 6");
  }

  @Test
  void aNewerVersionIsNamed() throws IOException {
    bytes[11] = 2;
    Files.write(segment, bytes);

    assertThatThrownBy(() -> read(folder))
        .hasMessageStartingWith(
            segment + ", offset 8: the format version is 2, but this Reprise reads only version 1");
  }

  @Test
  void anUnknownEventIsNamed() throws IOException {
    Files.write(
        segment,
        Frames.batch(List.of(Event.newBuilder().setPosition(7).build())),
        StandardOpenOption.APPEND);

    assertThatThrownBy(() -> read(folder))
        .hasMessage(
            segment
                + ", offset "
                + bytes.length
                + ": event 7 is of a kind that this Reprise does not know");
  }

  @Test
  void aBatchInAnUnknownFormIsNotTakenForAnEmptyOne() throws IOException {
    Files.write(
        segment,
        Frames.frame(FileHeader.newBuilder().setEpoch(1).build()),
        StandardOpenOption.APPEND);

    assertThatThrownBy(() -> read(folder))
        .hasMessageEndingWith(
            bytes.length + ": a batch is in a form that this Reprise does not know");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "REP", "Avro-Json\n{}", "{\"position\": 1}"})
  void aFileThatIsNoHistoryIsNamed(String content) throws IOException {
    Path file = Files.writeString(path.resolve("job.events"), content);

    assertThatThrownBy(() -> History.ofFile(folder, "job.events"))
        .hasMessageStartingWith(file + ", offset 0: this is not a Reprise history");
  }
}

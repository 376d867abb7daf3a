package dev.reprise.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import dev.reprise.proto.Batch;
import dev.reprise.proto.Event;
import dev.reprise.proto.FileHeader;
import dev.reprise.state.State;
import dev.reprise.state.Summaries;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Whatever the bytes, reading ends in a state or in a named error. The JVM's heap is capped. */
class HistoryFuzzTest {
  private static final int ROUNDS = 6_000;

  @TempDir Path path;

  @Test
  @Timeout(120)
  void damagedBytesEndInAStateOrANamedError() throws IOException {
    byte[] original = Files.readAllBytes(StoredHistoryTest.VERSION_1.resolve("job-0.events"));

    assertThat(fuzz(random -> mutate(original, random))).isBetween(ROUNDS / 2, ROUNDS - 1);
  }

  /** With right checksums, so that the decoder and the state machines meet the damage. */
  @Test
  @Timeout(120)
  void damagedEventsEndInAStateOrANamedError() throws IOException {
    List<Event> events =
        Samples.read(new LocalFolder(StoredHistoryTest.VERSION_1.resolve("journal")));

    int errors =
        fuzz(
            random -> {
              int victim =
                  random.nextInt(4) == 0 ? random.nextInt(5) : random.nextInt(events.size());
              ByteArrayOutputStream file = new ByteArrayOutputStream();
              file.write(
                  Frames.fileStart(
                      FileHeader.newBuilder().setKind(FileHeader.Kind.EXCERPT).build()));
              file.write(Frames.batch(events.subList(0, victim)));
              byte[] damaged = mutate(events.get(victim).toByteArray(), random);
              // On the wire, a batch of one event is the same as a message of one field of bytes.
              file.write(Frames.frame(BytesValue.of(ByteString.copyFrom(damaged))));
              file.write(Frames.batch(events.subList(victim + 1, events.size())));
              return file.toByteArray();
            });

    assertThat(errors).isBetween(ROUNDS / 2, ROUNDS - 1);
  }

  @Test
  @Timeout(120)
  void damagedPackingEndsInAStateOrANamedError() throws IOException {
    List<Event> events =
        Samples.read(new LocalFolder(StoredHistoryTest.VERSION_1.resolve("journal")));
    byte[] packed = EventPacker.pack(events).toByteArray();

    int errors =
        fuzz(
            random -> {
              ByteArrayOutputStream file = new ByteArrayOutputStream();
              file.write(
                  Frames.fileStart(
                      FileHeader.newBuilder().setKind(FileHeader.Kind.EXCERPT).build()));
              ByteString damaged = ByteString.copyFrom(mutate(packed, random));
              file.write(Frames.frame(Batch.newBuilder().setPacked(damaged).build()));
              return file.toByteArray();
            });

    assertThat(errors).isBetween(ROUNDS / 2, ROUNDS - 1);
  }

  @Test
  void aLengthThatLiesAllocatesNothing() throws IOException {
    ByteBuffer length = ByteBuffer.allocate(Frames.LENGTH_BYTES).putInt(Frames.MAX_PAYLOAD);
    length.putInt(Frames.checksum(length.array(), 0, Integer.BYTES));
    Path file =
        Files.write(
            path.resolve("job.events"),
            Frames.fileStart(FileHeader.newBuilder().setKind(FileHeader.Kind.EXCERPT).build()));
    Files.write(file, length.array(), StandardOpenOption.APPEND);

    assertThat(Runtime.getRuntime().maxMemory()).isLessThan(Frames.MAX_PAYLOAD);
    assertThat(Samples.drain(History.ofFile(new LocalFolder(path), "job.events"))).isEmpty();
  }

  private interface Generator {
    byte[] next(Random random) throws IOException;
  }

  /** Returns how many of the files were refused. */
  private int fuzz(Generator files) throws IOException {
    Path file = path.resolve("job.events");
    int errors = 0;
    for (int seed = 0; seed < ROUNDS; seed++) {
      Files.write(file, files.next(new Random(new SplittableRandom(seed).nextLong())));
      try (History history = History.ofFile(new LocalFolder(path), "job.events")) {
        Summaries.of(history.replay(new State(), Long.MAX_VALUE));
      } catch (HistoryException e) {
        assertThat(e).hasMessageStartingWith(file + ", offset ");
        errors++;
      } catch (RuntimeException | OutOfMemoryError e) {
        throw new AssertionError("seed " + seed + " failed", e);
      }
    }
    return errors;
  }

  private static byte[] mutate(byte[] original, Random random) {
    ByteString bytes = ByteString.copyFrom(original);
    for (int changes = 1 + random.nextInt(2); changes > 0 && !bytes.isEmpty(); changes--) {
      int at = random.nextInt(bytes.size());
      byte[] noise = new byte[random.nextInt(4) == 0 ? random.nextInt(6) : 1];
      random.nextBytes(noise);
      ByteString rest = random.nextInt(10) == 0 ? ByteString.EMPTY : bytes.substring(at + 1);
      bytes = bytes.substring(0, at).concat(ByteString.copyFrom(noise)).concat(rest);
    }
    return bytes.toByteArray();
  }
}

package dev.reprise.recovery;

import static dev.reprise.recovery.Samples.advance;
import static dev.reprise.recovery.Samples.lead;
import static dev.reprise.recovery.Samples.read;
import static dev.reprise.recovery.Samples.snapshotOf;
import static dev.reprise.recovery.Samples.ticks;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.proto.Event;
import dev.reprise.proto.FileHeader;
import dev.reprise.state.Snapshots;
import dev.reprise.state.State;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JournalTailTest {
  @TempDir Path path;
  private LocalFolder folder;
  private Journal leader;
  private JournalTail tail;
  private Path segment;

  @BeforeEach
  void followALeader() throws IOException {
    folder = new LocalFolder(path);
    tail = new JournalTail(folder);
    segment = path.resolve("00000001.segment");
    assertThat(tail.catchUp().position()).isZero();
    leader = lead(folder);
    leader.append(ticks(1, 2), false);
  }

  @AfterEach
  void closeLeader() {
    leader.close();
  }

  @Test
  void aTakeoverGoesOnFromTheStateThatTheTailHas() throws IOException {
    State warm = tail.catchUp();
    advance(leader, 1);
    assertThat(tail.catchUp()).isSameAs(warm);
    leader.append(ticks(5, 6), false);

    Journal.Recovered recovered = Journal.takeOver(tail, "another");
    recovered.journal().close();

    assertThat(recovered.state()).isSameAs(warm);
    assertThat(Snapshots.take(warm)).isEqualTo(snapshotOf(folder));
    assertThat(warm.position()).isEqualTo(6);
    assertThat(recovered.snapshotPosition()).isEqualTo(4);
    assertThat(recovered.journal().id()).isEqualTo("journal");
  }

  @Test
  void aTornBatchCountsOnceItsLastByteIsThere() throws IOException {
    State warm = tail.catchUp();

    for (byte next : Frames.batch(ticks(3, 4))) {
      assertThat(tail.catchUp().position()).isEqualTo(2);
      Files.write(segment, new byte[] {next}, APPEND);
    }

    assertThat(tail.catchUp()).isSameAs(warm);
    assertThat(warm.position()).isEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4, 5})
  void eventsThatALaterSegmentMakesVoidAreUndone(int end) throws IOException {
    List<Event> ghosts =
        ticks(3, 4).stream().map(event -> event.toBuilder().setTime(1_000).build()).toList();
    leader.append(ghosts, false);
    assertThat(tail.catchUp().time()).isEqualTo(1_000);

    // A successor that had read the segment before they landed.
    try (Folder.Appender next = folder.create("00000002.segment")) {
      next.append(
          Frames.fileStart(
              FileHeader.newBuilder()
                  .setJournalId("journal")
                  .setEpoch(2)
                  .setPosition(2)
                  .setPreviousSegment(1)
                  .build()));
      next.append(Frames.batch(ticks(3, end)));
    }

    State state = tail.catchUp();
    assertThat(state.position()).isEqualTo(end);
    assertThat(state.time()).isEqualTo(end);
  }

  @Test
  void eventsThatAPowerCutTookAreNotTakenOver() throws IOException {
    long synced = Files.size(segment);
    leader.append(ticks(3, 4), false);
    tail.catchUp();
    try (FileChannel file = FileChannel.open(segment, WRITE)) {
      file.truncate(synced);
    }

    try (Journal successor = Journal.takeOver(tail, "").journal()) {
      successor.append(ticks(3, 3), false);
    }

    assertThat(read(folder)).isEqualTo(ticks(1, 3));
  }

  @Test
  void aTailThatIsTrimmedAtAnyStepStartsOverFromASnapshot() throws IOException {
    Interrupted slow = new Interrupted(folder);
    JournalTail overtaken = new JournalTail(slow.folder);
    for (int calls = 0; calls < 8; calls++) {
      advance(leader, 1);
      slow.after(calls, () -> advance(leader, 3));

      while (!slow.hasHappened()) {
        overtaken.catchUp();
      }

      assertThat(Snapshots.take(overtaken.catchUp())).isEqualTo(snapshotOf(folder));
    }
  }

  @Test
  void damageIsNamedAndNotSkipped() throws IOException {
    tail.catchUp();
    Files.writeString(segment, "this is no batch", APPEND);

    assertThatThrownBy(tail::catchUp)
        .isInstanceOf(HistoryException.class)
        .hasMessageStartingWith(segment.toString());
  }
}

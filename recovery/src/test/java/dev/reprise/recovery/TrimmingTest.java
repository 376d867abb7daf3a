package dev.reprise.recovery;

import static dev.reprise.recovery.Samples.advance;
import static dev.reprise.recovery.Samples.drain;
import static dev.reprise.recovery.Samples.lead;
import static dev.reprise.recovery.Samples.snapshotOf;
import static dev.reprise.recovery.Samples.ticks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.reprise.proto.JobSnapshot;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.Snapshot;
import dev.reprise.state.Snapshots;
import dev.reprise.state.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrimmingTest {
  @TempDir Path path;
  private LocalFolder folder;

  @BeforeEach
  void open() {
    folder = new LocalFolder(path);
  }

  /** Leaves the base at 6, a snapshot at 8, and events up to 9. */
  private void writeTrimmed() throws IOException {
    try (Journal journal = lead(folder)) {
      advance(journal, 4);
      journal.append(ticks(9, 9), false);
    }
  }

  @Test
  void theFolderLevelsOffThroughManyMasters() throws IOException {
    for (int master = 0; master < 5; master++) {
      try (Journal journal = lead(folder)) {
        Rendezvous.announce(folder, new Rendezvous.Address(journal.epoch(), "host", 1));
        advance(journal, 3);
        folder.create("." + Listing.snapshot(journal.epoch(), 0) + ".part").close();
      }
    }

    assertThat(folder.list())
        .containsExactlyInAnyOrder(
            "00000017.address",
            ".00000017-0.snapshot.part",
            "00000019-28.base",
            "00000019.segment",
            "00000017-30.snapshot",
            "00000020.segment");
  }

  @Test
  void aReplayStartsFromTheBase() throws IOException {
    writeTrimmed();

    try (History history = History.ofJournal(folder)) {
      assertThat(history.start()).isEqualTo(6);
      State state = history.startingState();
      assertThat(state.position()).isEqualTo(6);
      assertThat(Snapshots.take(history.replay(state, Long.MAX_VALUE)))
          .isEqualTo(snapshotOf(folder));
    }
    assertThat(drain(History.ofJournal(folder))).isEqualTo(ticks(7, 9));
  }

  @Test
  void aDroppedPositionIsRefusedAsSuch() throws IOException {
    writeTrimmed();

    assertThatThrownBy(() -> History.ofJournal(folder, 5))
        .isInstanceOf(TrimmedException.class)
        .hasMessage("event 6 has been dropped; the journal now begins after event 6");
  }

  @Test
  void aReaderThatIsOvertakenIsToldSo() throws IOException {
    try (Journal journal = lead(folder)) {
      advance(journal, 2);
      History slow = History.ofJournal(folder);
      advance(journal, 2);

      assertThatThrownBy(() -> drain(slow)).isInstanceOf(TrimmedException.class);
    }
  }

  @Test
  void theEventsOfJobsInHandStayAndTheBaseMovesUpToTheNext() throws IOException {
    try (Journal journal = lead(folder)) {
      advance(journal, 2);
      for (int position = 5; position <= 12; position++) {
        journal.append(ticks(position, position), false);
        journal.snapshot(position < 8 ? holding(position, 4) : holding(position, 4, 8), true);
      }
      assertThat(journal.base()).isEqualTo(2);
      assertThat(folder.list())
          .filteredOn(name -> name.endsWith(".snapshot"))
          .containsExactlyInAnyOrder(
              "00000001-7.snapshot", "00000001-11.snapshot", "00000001-12.snapshot");

      journal.append(ticks(13, 13), false);
      journal.snapshot(holding(13, 8), true);

      assertThat(drain(History.ofJournal(folder))).isEqualTo(ticks(8, 13));
    }
  }

  private static Snapshot holding(long position, long... submissions) {
    Snapshot.Builder snapshot = Snapshot.newBuilder().setPosition(position);
    for (long submission : submissions) {
      snapshot.addJobs(
          JobSnapshot.newBuilder()
              .setSpec(JobSpec.newBuilder().setId("job" + submission))
              .setSubmitPosition(submission));
    }
    return snapshot.build();
  }

  @Test
  void aDamagedSnapshotNeverBecomesTheBase() throws IOException {
    writeTrimmed();
    Files.writeString(path.resolve("00000001-8.snapshot"), "damaged");

    try (Journal journal = lead(folder)) {
      advance(journal, 1);
      assertThat(drain(History.ofJournal(folder))).isEqualTo(ticks(7, 11));
      advance(journal, 1);
      assertThat(journal.base()).isEqualTo(11);
    }
  }

  @Test
  void anUnreadableBaseIsNamed() throws IOException {
    writeTrimmed();
    Files.writeString(path.resolve("00000004-6.base"), "damaged");
    folder.delete("00000001-8.snapshot");
    String fault = path.resolve("00000004-6.base") + ", offset 0: this is not a Reprise history";

    assertThatThrownBy(() -> History.ofJournal(folder)).hasMessage(fault);
    assertThatThrownBy(() -> lead(folder)).hasMessage(fault);
  }

  @ParameterizedTest
  @ValueSource(strings = {"00000004.segment", "00000005.segment", "00000004-6.base"})
  void aMissingFileIsNamed(String name) throws IOException {
    writeTrimmed();
    folder.delete(name);

    assertThatThrownBy(() -> lead(folder))
        .isInstanceOf(HistoryException.class)
        .hasMessageContaining(name.replace("-6", "-*"));
  }

  @Test
  void aMasterFrozenAtAnyStepOfARollNeverLeadsAgain() throws IOException {
    int steps = 0;
    for (boolean froze = true; froze; steps++) {
      LocalFolder real = new LocalFolder(Files.createDirectory(path.resolve("case" + steps)));
      Interrupted frozen = new Interrupted(real);
      try (Journal first = lead(frozen.folder)) {
        advance(first, 2);
        first.append(ticks(5, 5), true);
        Snapshot snapshot = snapshotOf(real);
        frozen.after(steps, () -> outlive(real));

        Throwable refusal = catchThrowable(() -> first.snapshot(snapshot, true));

        froze = frozen.hasHappened();
        if (froze) {
          assertThat(
                  refusal != null ? refusal : catchThrowable(() -> first.append(ticks(6, 6), true)))
              .isInstanceOf(FencedException.class);
          assertThat(drain(History.ofJournal(real))).isEqualTo(ticks(12, 13));
        }
      }
    }
    assertThat(steps).isGreaterThan(15);
  }

  @Test
  void aMasterFrozenAtAnyStepOfATakeoverLeadsOnlyFromTheTrueEnd() throws IOException {
    int refusals = 0;
    boolean froze = true;
    for (int steps = 0; froze; steps++) {
      LocalFolder real = new LocalFolder(Files.createDirectory(path.resolve("case" + steps)));
      try (Journal first = lead(real)) {
        advance(first, 2);
      }
      Interrupted frozen = new Interrupted(real);
      frozen.after(steps, () -> outlive(real));
      try {
        Journal.Recovered recovered = Journal.takeOver(frozen.folder, "");
        try (Journal late = recovered.journal()) {
          froze = frozen.hasHappened();
          if (froze) {
            late.append(ticks(recovered.state().position() + 1, 13), true);
            assertThat(drain(History.ofJournal(real))).isEqualTo(ticks(11, 13));
          }
        }
      } catch (FencedException e) {
        refusals++;
        assertThat(drain(History.ofJournal(real))).isEqualTo(ticks(11, 12));
      }
    }
    assertThat(refusals).isGreaterThan(5);
  }

  @Test
  void aFrozenMasterIsNotMisledByAnotherThatHasCreatedItsSegmentAgain() throws IOException {
    try (Journal frozen = lead(folder)) {
      outlive(folder);
      folder.create("00000001.segment").close();

      assertThatThrownBy(() -> frozen.append(ticks(1, 1), true))
          .isInstanceOf(FencedException.class);
    }
  }

  @Test
  void anAddressThatIsDroppedUnderAWorkerDoesNotMeanThatTheJournalIsGone() throws IOException {
    Rendezvous.announce(folder, new Rendezvous.Address(1, "old", 1));
    Interrupted worker = new Interrupted(folder);
    Rendezvous.Address newer = new Rendezvous.Address(2, "new", 1);
    worker.after(
        1,
        () -> {
          Rendezvous.announce(folder, newer);
          folder.delete(Listing.address(1));
        });

    assertThat(Rendezvous.find(worker.folder)).isEqualTo(newer);
  }

  @Test
  void mastersThatStartTogetherGetOneSecret() throws IOException {
    Interrupted slower = new Interrupted(folder);
    AtomicReference<byte[]> first = new AtomicReference<>();
    slower.after(0, () -> first.set(Rendezvous.agreeOnSecret(folder)));

    assertThat(Rendezvous.agreeOnSecret(slower.folder)).hasSize(32).isEqualTo(first.get());
  }

  /** A successor adds eight events, and drops all that was there before it. */
  private static void outlive(Folder folder) throws IOException {
    try (Journal successor = lead(folder)) {
      advance(successor, 4);
    }
  }
}

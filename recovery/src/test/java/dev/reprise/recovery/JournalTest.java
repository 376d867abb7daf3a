package dev.reprise.recovery;

import static dev.reprise.recovery.Samples.lead;
import static dev.reprise.recovery.Samples.read;
import static dev.reprise.recovery.Samples.snapshotOf;
import static dev.reprise.recovery.Samples.ticks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobSubmitted;
import dev.reprise.proto.Snapshot;
import dev.reprise.state.JobSpecs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JournalTest {
  @TempDir Path path;
  private LocalFolder folder;

  @BeforeEach
  void open() {
    folder = new LocalFolder(path);
  }

  @Test
  void theNextMasterGetsTheNextEpochAndAllThatWasWritten() throws IOException {
    try (Journal first = lead(folder)) {
      first.append(ticks(1, 3), false);
    }

    Journal.Recovered second = Journal.takeOver(folder, "another");
    second.journal().close();

    assertThat(second.journal().epoch()).isEqualTo(2);
    assertThat(second.journal().id()).isEqualTo("journal");
    assertThat(second.state().position()).isEqualTo(3);
  }

  @Test
  void whatAReplacedMasterWritesIsRefusedAndVoid() throws IOException {
    try (Journal frozen = lead(folder)) {
      frozen.append(ticks(1, 1), true);
      try (Journal successor = lead(folder)) {
        assertThatThrownBy(() -> frozen.append(ticks(2, 9), true))
            .isInstanceOf(FencedException.class);
        successor.append(ticks(2, 2), true);
      }
    }

    assertThat(read(folder)).isEqualTo(ticks(1, 2));
  }

  @Test
  void aReplacedMasterCannotRollOrLeaveASnapshot() throws IOException {
    try (Journal frozen = lead(folder)) {
      frozen.append(ticks(1, 1), true);
      lead(folder).close();

      assertThatThrownBy(() -> frozen.snapshot(snapshotOf(folder), false))
          .isInstanceOf(FencedException.class);
    }
    assertThat(folder.list()).containsExactlyInAnyOrder("00000001.segment", "00000002.segment");
  }

  @Test
  void aMasterThatWakesAfterTheCleanUpMakesNothingAgain() throws IOException {
    LocalFolder journal = new LocalFolder(path.resolve("journal"));
    journal.make();
    try (Journal frozen = lead(journal)) {
      journal.deleteAll();

      assertThatThrownBy(() -> frozen.append(ticks(1, 1), true))
          .isInstanceOf(FencedException.class);
    }
    assertThat(journal.path()).doesNotExist();
  }

  @Test
  void recoveryReadsNoSegmentBeforeTheSnapshot() throws IOException {
    writeWithSnapshots();
    Files.writeString(path.resolve("00000001.segment"), "never read");

    Journal.Recovered recovered = Journal.takeOver(folder, "");
    recovered.journal().close();

    assertThat(recovered.snapshotPosition()).isEqualTo(4);
    assertThat(recovered.state().position()).isEqualTo(6);
    assertThat(folder.list())
        .filteredOn(name -> name.endsWith(".snapshot"))
        .containsExactly("00000001-4.snapshot");
  }

  @Test
  void aDamagedSnapshotCostsOnlyTime() throws IOException {
    writeWithSnapshots();
    Snapshot expected = snapshotOf(folder);
    Files.writeString(path.resolve("00000001-4.snapshot"), "damaged");

    assertThat(snapshotOf(folder)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"00000001.segment", "00000002.segment", "00000003.segment"})
  void aMissingSegmentIsNamed(String segment) throws IOException {
    writeWithSnapshots();
    folder.delete(segment);

    assertThatThrownBy(() -> read(folder))
        .hasMessage(path.resolve(segment) + ", offset 0: this segment is missing");
  }

  @Test
  void anAddressRecordShowsThatTheWholeJournalIsMissing() throws IOException {
    Rendezvous.announce(folder, new Rendezvous.Address(1, "host", 1));

    assertThatThrownBy(() -> lead(folder))
        .hasMessageEndingWith("00000001.segment, offset 0: this segment is missing");
  }

  private void writeWithSnapshots() throws IOException {
    try (Journal journal = lead(folder)) {
      journal.append(ticks(1, 2), false);
      journal.snapshot(snapshotOf(folder), false);
      journal.append(ticks(3, 4), false);
      journal.snapshot(snapshotOf(folder), false);
      journal.append(ticks(5, 6), false);
    }
  }

  @Test
  void theLargestJobThatIsAcceptedReplays() throws IOException {
    JobSpec job =
        JobSpec.newBuilder()
            .setId("large")
            .setPayload(ByteString.copyFrom(new byte[JobSpecs.MAX_BYTES - 100]))
            .build();
    try (Journal journal = lead(folder)) {
      journal.append(
          List.of(
              Event.newBuilder()
                  .setPosition(1)
                  .setJobSubmitted(JobSubmitted.newBuilder().setSpec(job))
                  .build()),
          false);
      journal.append(ticks(2, 2), false);
      journal.snapshot(snapshotOf(folder), false);
    }

    assertThat(folder.list()).contains("00000002.segment", "00000001-2.snapshot");
    assertThat(Journal.peek(folder).job("large").spec().equals(job)).isTrue();
  }

  @Test
  void onlyTheOwnerCanReadTheSecret() throws IOException {
    byte[] secret = Rendezvous.ensureSecret(folder);

    assertThat(Rendezvous.ensureSecret(folder)).hasSize(32).isEqualTo(secret);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path.resolve("secret"))))
        .isEqualTo("rw-------");
  }
}

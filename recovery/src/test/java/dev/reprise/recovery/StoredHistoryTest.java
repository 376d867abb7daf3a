package dev.reprise.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.TextFormat;
import dev.reprise.proto.Event;
import dev.reprise.proto.Summary;
import dev.reprise.state.Snapshots;
import dev.reprise.state.State;
import dev.reprise.state.Summaries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Histories that earlier versions wrote. These files are never changed, only added to. */
class StoredHistoryTest {
  static final Path VERSION_1 = Path.of("src/test/resources/version-1");

  private static final Path SESSION = VERSION_1.resolveSibling("version-1-session");

  @Test
  void aJournalOfVersionOneReplaysFromItsStartAndFromItsSnapshot() throws IOException {
    Folder journal = new LocalFolder(VERSION_1.resolve("journal"));
    State replayed = History.ofJournal(journal, 0).replay(new State(), Long.MAX_VALUE);

    assertThat(SnapshotFiles.readNewest(journal, new Listing(journal)).position()).isEqualTo(291);
    assertThat(Snapshots.take(Journal.peek(journal))).isEqualTo(Snapshots.take(replayed));
    assertThat(Summaries.of(replayed)).isEqualTo(expected(VERSION_1));
    assertThat(Samples.read(journal).stream().map(Event::getKindCase).distinct()).hasSize(29);
  }

  @Test
  void aJobsOwnHistoryOfVersionOneReplays() throws IOException {
    try (History history = History.ofFile(new LocalFolder(VERSION_1), "job-0.events")) {
      assertThat(Summaries.of(history.replay(new State(), Long.MAX_VALUE)).getJobsList())
          .containsExactly(expected(VERSION_1).getJobs(0));
    }
  }

  @Test
  void aJournalWithTwinsAndAResetReplays() throws IOException {
    Path stored = VERSION_1.resolveSibling("version-1-twins");
    Folder journal = new LocalFolder(stored.resolve("journal"));
    State replayed = History.ofJournal(journal, 0).replay(new State(), Long.MAX_VALUE);

    assertThat(Snapshots.take(Journal.peek(journal))).isEqualTo(Snapshots.take(replayed));
    assertThat(Summaries.of(replayed)).isEqualTo(expected(stored));
    assertThat(Samples.read(journal))
        .extracting(Event::getKindCase)
        .contains(
            Event.KindCase.NODES_COUNTED,
            Event.KindCase.JOB_RESET,
            Event.KindCase.TWIN_QUEUED,
            Event.KindCase.TWIN_WITHDRAWN);
  }

  @Test
  void aSessionsTrimmedJournalReplaysFromItsBase() throws IOException {
    Folder journal = new LocalFolder(SESSION.resolve("journal"));
    try (History history = History.ofJournal(journal)) {
      State replayed = history.replay(history.startingState(), Long.MAX_VALUE);

      assertThat(history.start()).isPositive();
      assertThat(Snapshots.take(Journal.peek(journal))).isEqualTo(Snapshots.take(replayed));
      assertThat(Summaries.of(replayed)).isEqualTo(expected(SESSION));
    }
    assertThat(Samples.drain(History.ofJournal(journal)))
        .extracting(Event::getKindCase)
        .contains(Event.KindCase.JOB_RELEASED, Event.KindCase.JOB_FORGOTTEN);
  }

  @Test
  void aJobsOwnHistoryWithPackedBatchesReplays() throws IOException {
    Folder folder = new LocalFolder(SESSION);
    try (History history = History.ofFile(folder, "cut.events")) {
      assertThat(Summaries.of(history.replay(new State(), Long.MAX_VALUE)).getJobsList())
          .containsExactly(expected(SESSION).getJobs(0));
    }
    assertThat(Samples.drain(History.ofFile(folder, "cut.events")))
        .filteredOn(Event::hasAttemptSucceeded)
        .extracting(Event::getAttemptSucceeded)
        .hasSize(66)
        .allMatch(ended -> ended.getCounters().getValues(0) == ended.getAttempt().getTask());
  }

  private static Summary expected(Path stored) throws IOException {
    return TextFormat.parse(Files.readString(stored.resolve("summary.txtpb")), Summary.class);
  }
}

package dev.reprise.system.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damage is an error that names the file. Only a torn end reads as a shorter history. */
class DamagedHistoryIT extends InSandbox {
  private static Path finishedRun;

  /** One run, with a second segment from a second master, serves every test. */
  @BeforeAll
  static void runAJob(@TempDir Path folder) throws Exception {
    try (Sandbox first = new Sandbox(folder)) {
      first.probe(2, 1).expectExit(0);
      first.resume().expectExit(0);
    }
    finishedRun = folder;
  }

  @Test
  void aFileThatIsNoHistoryIsNamed() throws Exception {
    Path text =
        Files.writeString(box.folder.resolve("notes.events"), "some words, and no events\n");

    assertUnreadable(text, text.toString(), "not a Reprise history");
  }

  @Test
  void aFlippedByteIsNamedWithItsOffset() throws Exception {
    Path file = copyEventsFile();
    Folders.flipMiddleByte(file);

    assertUnreadable(file, file.toString(), "offset", "damaged");
  }

  @ParameterizedTest
  @ValueSource(ints = {50, 99})
  void aTruncatedEventsFileReadsAsAnUnfinishedJob(int percent) throws Exception {
    Path file = copyEventsFile();
    String allEvents = reprise.run(0, "events", file).out();
    byte[] whole = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(whole, whole.length * percent / 100));

    String events = reprise.run(0, "events", file).out();

    assertThat(allEvents).startsWith(events).contains("jobFinished");
    assertThat(events).contains("jobSubmitted").doesNotContain("jobFinished");
    assertThat(reprise.replay(file).findValuesAsText("state")).containsExactly("RUNNING");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aMissingSegmentIsNamed(int number) throws Exception {
    Path journal = Files.createDirectories(box.state.resolve("journal"));
    for (Path file : Folders.find(finishedRun.resolve("state/journal"), "\\d.*")) {
      Files.copy(file, journal.resolve(file.getFileName()));
    }
    Files.delete(box.segment(number));

    assertUnreadable(box.state, box.segment(number).toString(), "missing");
  }

  private Path copyEventsFile() throws IOException {
    return Files.copy(
        Folders.find(finishedRun, "job_.*\\.events").get(0), box.folder.resolve("job.events"));
  }

  private void assertUnreadable(Path history, String... words) throws Exception {
    Messages.assertOneLine(reprise.run(1, "events", history), words);
    Launched replay = reprise.run(1, "replay", history, "--json");
    Messages.assertOneLine(replay, words);
    assertThat(replay.out()).isEmpty();
  }
}

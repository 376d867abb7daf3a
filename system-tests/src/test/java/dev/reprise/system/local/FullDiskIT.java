package dev.reprise.system.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.reprise.system.Launched;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A master that cannot write never claims a false success. A limit on file size fills its disk. */
class FullDiskIT extends InSandbox {
  private static final Path PRLIMIT = Path.of("/usr/bin/prlimit");

  /** Sends standard error through a pipe, which the limit does not reach. */
  private static final List<String> PIPED = List.of("bash", "-c", "exec \"$@\" 2> >(cat >&2)", "-");

  @BeforeAll
  static void needsPrlimit() {
    assumeTrue(Files.isExecutable(PRLIMIT), "prlimit is not installed");
  }

  @Test
  void aJournalThatCannotBeWrittenEndsTheRunAndResumeFinishesIt() throws Exception {
    HalfMappedJob job = HalfMappedJob.startUnder(PIPED, box);

    limitFileSize(job.master(), 0);
    job.release();

    job.master().expectExit(1).awaitError("reprise: ");
    assertThat(job.master().lastErrorLine())
        .contains("cannot write the journal in " + box.state, "reprise resume " + box.state);
    Messages.assertNoStackTrace(job.master());
    assertThat(box.out.resolve("_SUCCESS")).doesNotExist();

    box.resume().expectExit(0);
    box.assertProbeSucceeded(HalfMappedJob.MAPS);
  }

  @Test
  void aWriteThatIsCutShortIsRepeatedInANewSegment() throws Exception {
    HalfMappedJob job = HalfMappedJob.startUnder(PIPED, box);

    limitFileSize(job.master(), Files.size(box.segment(1)) + 10);
    job.release();

    job.master().expectExit(0).awaitError("completed successfully");
    assertThat(box.segment(2)).exists();
    Messages.assertNoStackTrace(job.master());
    job.assertSucceededWithNoRerun();
  }

  private void limitFileSize(Launched master, long bytes) throws Exception {
    ProcessBuilder command =
        new ProcessBuilder(PRLIMIT.toString(), "--pid=" + master.pid(), "--fsize=" + bytes);
    try (Launched prlimit = new Launched(command, box.folder)) {
      prlimit.expectExit(0);
    }
  }
}

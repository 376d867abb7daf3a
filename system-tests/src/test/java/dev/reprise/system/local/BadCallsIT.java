package dev.reprise.system.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A mistake in the call is answered with one clear message, and leaves nothing behind. */
class BadCallsIT extends InSandbox {
  @BeforeEach
  void writeFiles() throws IOException {
    Files.writeString(box.folder.resolve("in"), "some words\n");
    Files.writeString(box.folder.resolve("corrupt.jar"), "not a zip file");
    Files.writeString(
        Files.createDirectory(box.folder.resolve("taken")).resolve("precious"), "kept");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      example wordcount absent out | Input path does not exist
      example wordcount in taken | taken already exists
      jar absent.jar Main | absent.jar: no such jar
      jar corrupt.jar Main | corrupt.jar is not a jar
      jar jobs.jar no.Such | jobs.jar has no class no.Such
      example wordcount -Dreprise.target=moon in out | reprise.target is 'moon'
      example wordcount -Dreprise.local.workers=0 in out | reprise.local.workers is '0'
      example wordcount -Dreprise.local.workers=many in out | reprise.local.workers is 'many'
      example wordcount -Dreprise.commit.lease-ms=1 in out | reprise.commit.lease-ms is '1'
      example wordcount -Dreprise.state.dir=taken in out | taken holds other files
      example wordcount -Dmapreduce.job.encrypted-intermediate-data=true in out | cannot honour mapreduce.job.encrypted-intermediate-data
      example wordcount -Dmapreduce.job.tags=a\033b in out | mapreduce.job.tags holds the control character U+001B
      resume absent | absent: no such folder
      """)
  void whatCannotRunIsRefusedInOneLine(String call, String message) throws Exception {
    Launched run = run(1, call);

    Messages.assertOneLine(run, message);
    assertThat(box.workers()).isEmpty();
    assertThat(Folders.names(box.folder))
        .noneMatch(name -> name.equals("out") || name.startsWith("reprise-"));
    assertThat(Folders.names(box.folder.resolve("taken"))).containsExactly("precious");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      "" | Missing required subcommand
      dance | 'dance'
      jar | 'JAR'
      jar jobs.jar | names no main class
      example | wordcount
      example wordcont in out | There is no example 'wordcont'
      example wordcount in | Usage: wordcount
      resume | 'STATE_DIR'
      events | 'HISTORY'
      replay state --at soon | 'soon'
      """)
  void aWrongCallExitsWithTwo(String call, String message) throws Exception {
    Launched run = run(2, call);

    assertThat(run.err()).contains(message);
    Messages.assertNoStackTrace(run);
  }

  private Launched run(int status, String call) throws Exception {
    Launched run =
        reprise.run(
            status, Stream.of(call.split(" ", -1)).filter(word -> !word.isEmpty()).toArray());
    assertThat(run.out()).isEmpty();
    return run;
  }
}

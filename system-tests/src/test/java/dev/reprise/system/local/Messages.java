package dev.reprise.system.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import java.io.IOException;
import java.util.List;

/** What a command told its user. */
final class Messages {
  private Messages() {}

  /** Checks that standard error is a single line, which holds all these words. */
  static void assertOneLine(Launched command, String... words) throws IOException {
    assertThat(command.err())
        .hasLineCount(1)
        .startsWith("reprise: ")
        .contains(words)
        .doesNotContain("Exception");
  }

  static void assertNoStackTrace(Launched command) throws IOException {
    assertThat(command.err()).doesNotContain("\tat ");
  }

  /** The counters that Hadoop's client printed, each as {@code name=value}. */
  static List<String> counters(Launched command) throws IOException {
    return command
        .err()
        .lines()
        .filter(line -> line.startsWith("\t\t"))
        .map(String::strip)
        .toList();
  }
}

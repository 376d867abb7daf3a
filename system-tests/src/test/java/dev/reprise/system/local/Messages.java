package dev.reprise.system.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import java.io.IOException;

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
}

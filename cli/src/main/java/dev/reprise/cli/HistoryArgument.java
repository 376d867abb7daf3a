package dev.reprise.cli;

import dev.reprise.recovery.source.HistorySource;
import java.io.IOException;
import picocli.CommandLine.Parameters;

/** The history that a command reads. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class HistoryArgument {
  @Parameters(index = "0", paramLabel = "HISTORY", description = HistoryName.FORMS)
  private String name;

  HistorySource open() throws IOException {
    return new HistoryName(name).open();
  }
}

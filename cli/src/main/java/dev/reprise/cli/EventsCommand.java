package dev.reprise.cli;

import com.google.protobuf.util.JsonFormat;
import dev.reprise.proto.Event;
import dev.reprise.recovery.History;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "events", description = "Prints a history's events, one JSON object a line.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class EventsCommand implements Callable<Integer> {
  @Mixin private HistoryArgument history;

  @Override
  public Integer call() throws IOException {
    JsonFormat.Printer json =
        JsonFormat.printer().alwaysPrintFieldsWithNoPresence().omittingInsignificantWhitespace();
    try (History events = history.open();
        StandardOutput out = new StandardOutput()) {
      for (Event event = events.next(); event != null && out.isRead(); event = events.next()) {
        out.line(json.print(event));
      }
    }
    return 0;
  }
}

package dev.reprise.cli;

import dev.reprise.engine.page.Page;
import dev.reprise.engine.page.PageLogs;
import dev.reprise.engine.page.PageServer;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(name = "ui", description = "Serves a history's web page on loopback, until Ctrl-C.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class UiCommand implements Callable<Integer> {
  private static final int LAST_PORT = 0xffff;

  @Spec private CommandSpec spec;
  @Mixin private HistoryArgument history;

  @Option(names = "--port", paramLabel = "PORT", description = "Default: any that is free.")
  private int port;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (port < 0 || port > LAST_PORT) {
      throw new ParameterException(spec.commandLine(), "--port must be from 0 to " + LAST_PORT);
    }
    Page page =
        new Page(
            history.open(),
            Long.MAX_VALUE,
            history.logs().map(PageLogs::inFolder).orElse(Page.Logs.NONE));
    page.load();
    try (PageServer server = PageServer.onLoopback(page, port)) {
      try (StandardOutput out = new StandardOutput()) {
        out.line(server.url());
      }
      System.err.println("Open that address in a browser. Ctrl-C ends this.");
      new CountDownLatch(1).await();
    }
    return 0;
  }
}

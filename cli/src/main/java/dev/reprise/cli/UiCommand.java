package dev.reprise.cli;

import dev.reprise.engine.local.StateFolder;
import dev.reprise.engine.page.MasterPage;
import dev.reprise.engine.page.Page;
import dev.reprise.engine.page.PageLogs;
import dev.reprise.engine.page.PageServer;
import dev.reprise.engine.rest.RestClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "ui",
    description = "Serves the web page of a history or a session on loopback, until Ctrl-C.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class UiCommand implements Callable<Integer> {
  private static final int LAST_PORT = 0xffff;

  @Spec private CommandSpec spec;

  @Parameters(
      arity = "0..1",
      paramLabel = "HISTORY",
      description = HistoryName.FORMS + " Default: the session that is the target.")
  private @Nullable String history;

  @Mixin private TargetOption target;

  @Option(names = "--port", paramLabel = "PORT", description = "Default: any that is free.")
  private int port;

  @Option(
      names = "--link",
      description = "Only prints a link to the session's read-only page, which needs no token.")
  private boolean printsLink;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (port < 0 || port > LAST_PORT) {
      throw new ParameterException(spec.commandLine(), "--port must be from 0 to " + LAST_PORT);
    }
    if (printsLink) {
      if (history != null) {
        throw new ParameterException(spec.commandLine(), "--link is for a session, not a history");
      }
      print(MasterPage.link(target.access()).toString());
      return 0;
    }
    try (PageServer server =
        PageServer.onLoopback(history == null ? sessionPage() : pageOf(history), port)) {
      print(server.url());
      System.err.println("Open that address in a browser. Ctrl-C ends this.");
      new CountDownLatch(1).await();
    }
    return 0;
  }

  private static void print(String url) throws IOException {
    try (StandardOutput out = new StandardOutput()) {
      out.line(url);
    }
  }

  private Page sessionPage() throws IOException {
    RestClient session = target.client();
    // So that a wrong target or key is an error here, and not in the browser.
    session.overview();
    return Page.of(session);
  }

  private static Page pageOf(String history) throws IOException {
    return Page.of(
        new HistoryName(history).open(),
        PageLogs.inFolder(new StateFolder(Path.of(history)).logs()));
  }
}

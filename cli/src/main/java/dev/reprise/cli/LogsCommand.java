package dev.reprise.cli;

import dev.reprise.engine.rest.ProblemException;
import dev.reprise.engine.rest.RestClient;
import dev.reprise.proto.api.AttemptInfo;
import dev.reprise.proto.api.AttemptPage;
import dev.reprise.proto.api.LogFile;
import dev.reprise.proto.api.Logs;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "logs",
    description = "Prints the end of what a job's attempts have logged. JSON comes one a line.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class LogsCommand extends RestCommand {
  private static final Pattern HADOOPS_NAME =
      Pattern.compile("attempt_\\d+_\\d+_([mr])_0*(\\d+)_(\\d+)");

  @Parameters(index = "0", paramLabel = "JOB", description = "The job's id.")
  private String job;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "ATTEMPT",
      description = "As stage.task.number, such as map.3.0, or as Hadoop names it. Default: all.")
  private @Nullable String attempt;

  @Option(names = "--failed", description = "Of all attempts, only those that failed.")
  private boolean failed;

  @Option(names = "--worker", description = "The logs of their workers instead.")
  private boolean ofWorker;

  @Option(names = "--file", paramLabel = "FILE", description = "Only stdout, stderr or syslog.")
  private String file = "";

  @Option(
      names = "--bytes",
      paramLabel = "N",
      description = "Of each file, up to 1048576. Default: ${DEFAULT-VALUE}.")
  private int bytes = 64 << 10;

  private boolean printed;
  private boolean foundAny;

  @Override
  int run(RestClient session, StandardOutput out) throws IOException {
    int status = 0;
    if (attempt == null) {
      status = printAll(session, out);
    } else {
      print(session.logs(job, ownName(attempt), ofWorker, file, bytes), out);
    }
    if (!printed && status == 0) {
      System.err.println(
          attempt != null || foundAny
              ? "The logs are empty, or their nodes no longer have them."
              : failed ? "No attempt has failed." : "No attempt has started.");
    }
    return status;
  }

  private static String ownName(String attempt) {
    Matcher hadoops = HADOOPS_NAME.matcher(attempt);
    return hadoops.matches()
        ? (hadoops.group(1).equals("m") ? "map." : "reduce.")
            + hadoops.group(2)
            + "."
            + hadoops.group(3)
        : attempt;
  }

  /** A node that is out of reach is named once, and does not keep the others' logs back. */
  private int printAll(RestClient session, StandardOutput out) throws IOException {
    Set<String> workers = new HashSet<>();
    Set<String> silentNodes = new HashSet<>();
    String after = "";
    do {
      AttemptPage page = session.attempts(job, failed ? "FAILED" : "", after);
      foundAny |= page.getAttemptsCount() > 0;
      for (AttemptInfo next : page.getAttemptsList()) {
        try {
          if (out.isRead()
              && !silentNodes.contains(next.getNode())
              && (!ofWorker || workers.add(next.getWorker()))) {
            print(session.logs(job, next.getName(), ofWorker, file, bytes), out);
          }
        } catch (ProblemException e) {
          if (e.problem().getStatus() != HttpURLConnection.HTTP_BAD_GATEWAY) {
            throw e;
          }
          silentNodes.add(next.getNode());
          System.err.println("reprise: " + Terminal.printable(e.problem().getReason()));
        }
      }
      after = page.getNext();
    } while (!after.isEmpty() && out.isRead());
    return silentNodes.isEmpty() ? 0 : Reprise.FAILURE;
  }

  private void print(Logs logs, StandardOutput out) throws IOException {
    if (json) {
      printed = true;
      out.line(Terminal.json(logs));
      return;
    }
    String source = ofWorker ? logs.getWorker() : logs.getAttempt();
    for (LogFile log : logs.getFilesList()) {
      if (!log.getText().isEmpty()) {
        printed = true;
        out.line(
            Terminal.oneLine("==> " + log.getName() + " of " + source + " on " + logs.getNode()));
        out.line(Terminal.printable(log.getText()).stripTrailing());
      }
    }
  }
}

package dev.reprise.cli;

import static dev.reprise.cli.Terminal.oneLine;
import static dev.reprise.cli.Terminal.printable;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.proto.AttemptCounts;
import dev.reprise.proto.JobSummary;
import dev.reprise.proto.StageSummary;
import dev.reprise.proto.Summary;
import dev.reprise.recovery.debug.Recording;
import dev.reprise.recovery.source.HistorySource;
import dev.reprise.recovery.source.Point;
import dev.reprise.state.Job;
import dev.reprise.state.Summaries;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "replay", description = "Prints the state that a history's events add up to.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class ReplayCommand implements Callable<Integer> {
  @Mixin private HistoryArgument history;

  @Option(
      names = "--at",
      paramLabel = "POINT",
      converter = Converters.ToPoint.class,
      description = Converters.POINTS + " Default: the end.")
  private Point point = Point.END;

  @Option(
      names = "--step",
      description =
          "Then goes to each point that standard input names, or takes a step such as -1 or +10s."
              + " An empty line does the same again, and q or Ctrl-D ends.")
  private boolean steps;

  @Option(names = "--json", description = "Prints JSON.")
  private boolean json;

  @Override
  public Integer call() throws IOException {
    HistorySource source = history.open();
    try (StandardOutput out = new StandardOutput()) {
      if (steps) {
        step(Recording.of(source), out);
      } else {
        print(replay(source), out);
      }
    }
    return 0;
  }

  private Summary replay(HistorySource source) throws IOException {
    long position = point.positionIn(source);
    HistorySource.Replay replay = source.replay(position);
    boolean toEnd = point.equals(Point.END);
    if (replay.isExhausted()
        && (!toEnd || !replay.state().jobs().stream().allMatch(Job::isFinished))) {
      System.err.println(
          "The history ends at event "
              + replay.state().position()
              + (toEnd ? ", before a job does: " + JobChoice.UNFINISHED : "."));
    } else if (replay.state().position() > position) {
      System.err.println(
          "The session has dropped the events up to " + replay.state().position() + ".");
    }
    return Summaries.of(replay.state());
  }

  private void step(Recording recording, StandardOutput out) throws IOException {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    long position = recording.positionOf(point, 0);
    print(recording.summaryAt(position), out);
    Point move = new Point(Point.Kind.STEP_IN_EVENTS, 1);
    for (String line = in.readLine();
        line != null && !line.strip().equalsIgnoreCase("q") && out.isRead();
        line = in.readLine()) {
      try {
        move = line.isBlank() ? move : Point.parse(line);
      } catch (IllegalArgumentException e) {
        System.err.println(oneLine(String.valueOf(e.getMessage())));
        continue;
      }
      position = recording.positionOf(move, position);
      print(recording.summaryAt(position), out);
    }
  }

  private void print(Summary summary, StandardOutput out) throws IOException {
    if (json) {
      out.json(summary);
    } else {
      out.line(describe(summary));
    }
    out.flush();
  }

  private static String describe(Summary summary) {
    List<String> lines = new ArrayList<>();
    lines.add(
        summary.getPosition() == 0
            ? "No events up to this point"
            : "After event "
                + summary.getPosition()
                + ", at "
                + Instant.ofEpochMilli(summary.getTime()));
    for (JobSummary job : summary.getJobsList()) {
      lines.add(job.getId() + " " + job.getState() + " " + oneLine(job.getName()));
      for (StageSummary stage : job.getStagesList()) {
        lines.add(
            "  "
                + printable(stage.getName())
                + ": "
                + stage.getSucceeded()
                + " of "
                + stage.getTasks()
                + " tasks succeeded"
                + (stage.getFailed() > 0 ? ", " + stage.getFailed() + " failed" : ""));
      }
      AttemptCounts attempts = job.getAttempts();
      lines.add(
          "  attempts: "
              + attempts.getSucceeded()
              + " succeeded, "
              + attempts.getFailed()
              + " failed, "
              + attempts.getKilled()
              + " killed, "
              + attempts.getRunning()
              + " running");
      if (job.getMasterRestarts() > 0) {
        lines.add("  master restarts: " + job.getMasterRestarts());
      }
      printable(job.getReason()).lines().forEach(line -> lines.add("  " + line));
    }
    return String.join("\n", lines);
  }
}

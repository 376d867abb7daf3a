package dev.reprise.cli;

import com.google.protobuf.util.JsonFormat;
import dev.reprise.proto.AttemptCounts;
import dev.reprise.proto.JobSummary;
import dev.reprise.proto.StageSummary;
import dev.reprise.proto.Summary;
import dev.reprise.recovery.History;
import dev.reprise.state.Job;
import dev.reprise.state.State;
import dev.reprise.state.Summaries;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(name = "replay", description = "Prints the state that a history's events add up to.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class ReplayCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private HistoryArgument history;

  @Option(
      names = "--at",
      paramLabel = "POSITION",
      description = "Stops after this event. Default: the last.")
  private long position = Long.MAX_VALUE;

  @Option(names = "--json", description = "Prints JSON.")
  private boolean json;

  @Override
  public Integer call() throws IOException {
    if (position < 0) {
      throw new ParameterException(
          spec.commandLine(), "--at takes a position, which cannot be negative");
    }
    try (History events = history.open();
        StandardOutput out = new StandardOutput()) {
      State state = events.replay(new State(), position);
      Summary summary = Summaries.of(state);
      if (events.isExhausted()
          && (position != Long.MAX_VALUE || !state.jobs().stream().allMatch(Job::isFinished))) {
        System.err.println(
            "The history ends at event "
                + summary.getPosition()
                + (position == Long.MAX_VALUE
                    ? ", before a job does: it is still running, lost its last master, or the file is cut short."
                    : "."));
      }
      out.line(
          json
              ? JsonFormat.printer().alwaysPrintFieldsWithNoPresence().print(summary)
              : describe(summary));
    }
    return 0;
  }

  private static String describe(Summary summary) {
    List<String> lines = new ArrayList<>();
    lines.add(
        summary.getPosition() == 0
            ? "No events"
            : "After event "
                + summary.getPosition()
                + ", at "
                + Instant.ofEpochMilli(summary.getTime()));
    for (JobSummary job : summary.getJobsList()) {
      lines.add(
          job.getId() + " " + job.getState() + " " + printable(job.getName()).replace("\n", "?"));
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

  /** A history may come from anyone, and must not be able to steer the terminal. */
  private static String printable(String text) {
    return text.replaceAll("[\\p{Cc}&&[^\n\t]]", "?");
  }
}

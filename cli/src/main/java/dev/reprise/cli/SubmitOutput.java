package dev.reprise.cli;

import dev.reprise.engine.command.CommandRunner;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobState;
import dev.reprise.proto.JobSummary;
import dev.reprise.state.Summaries;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** What {@code reprise submit} prints. */
record SubmitOutput(boolean json, boolean isDetached) {
  static void tellKnown(String place, JobSpec job, JobState state) {
    boolean goesOn = !Summaries.hasEnded(state);
    System.err.println(
        place
            + " has a job "
            + job.getId()
            + " already, and that is the job, whatever the file now says. "
            + (goesOn
                ? "It goes on."
                : "It has ended, so nothing is run; to run it anew, give it another id."));
  }

  void showLogs(Path logs, AttemptId attempt) throws IOException {
    String name = new CommandRunner().logName(attempt);
    for (Map.Entry<String, PrintStream> stream :
        List.of(Map.entry("stdout_", programsOutput()), Map.entry("stderr_", System.err))) {
      Path log = logs.resolve(stream.getKey() + name);
      if (Files.exists(log)) {
        Files.copy(log, stream.getValue());
        stream.getValue().flush();
      }
    }
  }

  JobSummary showResults(JobWatch ended) {
    PrintStream out = programsOutput();
    for (byte[] result : ended.results()) {
      out.writeBytes(result);
      if (result[result.length - 1] != '\n') {
        out.println();
      }
    }
    out.flush();
    return ended.summary();
  }

  /** JSON has standard output to itself. */
  private PrintStream programsOutput() {
    return json ? System.err : System.out;
  }

  /** Returns the exit status. */
  int conclude(JobSummary job) throws IOException {
    try (StandardOutput out = new StandardOutput()) {
      out.line(
          json
              ? Terminal.json(job)
              : isDetached ? job.getId() : job.getId() + " " + job.getState());
    }
    if (!job.getReason().isEmpty()) {
      System.err.println(Terminal.printable(job.getReason()));
    }
    return isDetached || job.getState() == JobState.SUCCEEDED ? 0 : Reprise.FAILURE;
  }
}

package dev.reprise.cli;

import dev.reprise.recovery.debug.JobView;
import dev.reprise.recovery.debug.Recording;
import dev.reprise.recovery.source.HistorySource;
import dev.reprise.state.Summaries;
import java.io.IOException;
import java.util.List;

/** Picks the job that a question is about. */
final class JobChoice {
  static final String HELP = "Of several in the history. Default: the last.";

  static final String UNFINISHED =
      "it is still running, lost its last master, or the file is cut short.";

  private JobChoice() {}

  /** The empty id stands for the last job. */
  static JobView among(List<JobView> jobs, String id, HistorySource history) throws IOException {
    if (jobs.isEmpty()) {
      throw new IOException(history.name() + " has no job");
    }
    JobView last = jobs.get(jobs.size() - 1);
    if (id.isEmpty() && jobs.size() > 1) {
      System.err.println(
          "The history has " + jobs.size() + " jobs, of which " + last.id() + " is the last.");
    }
    return jobs.stream()
        .filter(job -> id.isEmpty() || job.id().equals(id))
        .reduce((earlier, later) -> later)
        .orElseThrow(
            () ->
                new IOException(
                    history.name() + " has no job " + id + "; its last is " + last.id()));
  }

  static JobView in(HistorySource history, String id) throws IOException {
    return warnedIfUnfinished(among(Recording.of(history).jobs(), id, history));
  }

  static JobView warnedIfUnfinished(JobView job) {
    if (!Summaries.hasEnded(job.summary().getState())) {
      System.err.println("The history ends before " + job.id() + " does: " + UNFINISHED);
    }
    return job;
  }
}

package dev.reprise.cli;

import dev.reprise.engine.client.JobReplica;
import dev.reprise.engine.local.StateFolder;
import dev.reprise.mapreduce.client.LastWords;
import dev.reprise.mapreduce.client.LocalRun;
import dev.reprise.proto.JobState;
import dev.reprise.recovery.Journal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "resume", description = "Finishes the jobs that a crashed local run had submitted.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class ResumeCommand implements Callable<Integer> {
  private static final Duration PROGRESS_INTERVAL = Duration.ofMillis(500);

  @Parameters(
      paramLabel = "STATE_DIR",
      description = "The folder that the run named when it started.")
  private Path folder;

  @Override
  public Integer call() throws IOException, InterruptedException {
    StateFolder state = new StateFolder(folder);
    if (!state.hasJournal()) {
      throw new IOException(
          folder
              + (Files.exists(folder)
                  ? " is not the state folder of a run: it has no journal"
                  : ": no such folder"));
    }
    List<JobReplica> jobs = LocalRun.resume(state);
    System.err.println(
        "The program that submitted the jobs is not resumed: whatever it would have done next is left undone.");
    if (jobs.isEmpty()) {
      System.err.println("No job in " + folder + " is unfinished.");
      // The crash may have come just after the last job ended, before anyone was told how.
      return Journal.peek(state.journal()).jobs().stream()
          .reduce((earlier, later) -> later)
          .map(last -> tell(last.id(), last.state(), last.reason()))
          .orElse(0);
    }
    int status = 0;
    for (JobReplica job : jobs) {
      showProgress(job);
      job.checkNotLost();
      status |= job.<Integer>read(view -> tell(job.jobId(), view.state(), view.reason()));
    }
    return status;
  }

  private static int tell(String job, JobState outcome, String reason) {
    System.out.println(job + " " + outcome);
    if (outcome == JobState.SUCCEEDED) {
      return 0;
    }
    System.err.println(reason);
    LastWords.note(job, outcome, reason);
    return Reprise.FAILURE;
  }

  private static void showProgress(JobReplica job) throws InterruptedException {
    String shown = "";
    while (!job.awaitEnd(PROGRESS_INTERVAL)) {
      String progress = job.read(view -> view.job() == null ? "" : JobWatch.progressOf(view.job()));
      if (!progress.equals(shown)) {
        System.err.println(progress);
        shown = progress;
      }
    }
  }
}

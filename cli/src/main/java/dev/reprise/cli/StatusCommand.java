package dev.reprise.cli;

import dev.reprise.engine.rest.RestClient;
import dev.reprise.proto.AttemptCounts;
import dev.reprise.proto.api.JobCounts;
import dev.reprise.proto.api.JobInfo;
import dev.reprise.proto.api.Overview;
import dev.reprise.proto.api.StageInfo;
import dev.reprise.proto.api.WorkerCounts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "status", description = "Shows a job of a session, or the session as a whole.")
final class StatusCommand extends RestCommand {
  @Parameters(paramLabel = "JOB", arity = "0..1", description = "A job's id.")
  private @Nullable String id;

  @Override
  int run(RestClient session, StandardOutput out) throws IOException {
    if (id == null) {
      Overview overview = session.overview();
      out.line(json ? Terminal.json(overview) : describe(overview));
    } else {
      JobInfo job = session.job(id);
      out.line(json ? Terminal.json(job) : describe(job));
    }
    return 0;
  }

  private static String describe(Overview session) {
    JobCounts jobs = session.getJobs();
    WorkerCounts workers = session.getWorkers();
    return """
        Session of %s, under master %s
        Jobs:    %s pending, %s running, %s succeeded, %s failed, %s killed
        Tasks:   %s running, %s waiting for a worker
        Workers: %s busy, %s idle, %s starting, %s detached, %s retired (minimum %s, maximum %s)\
        """
        .formatted(
            Terminal.oneLine(session.getUser()),
            session.getEpoch(),
            jobs.getPending(),
            jobs.getRunning(),
            jobs.getSucceeded(),
            jobs.getFailed(),
            jobs.getKilled(),
            session.getRunningAttempts(),
            session.getWaitingTasks(),
            workers.getBusy(),
            workers.getIdle(),
            workers.getStarting(),
            workers.getDetached(),
            workers.getRetired(),
            session.getMinWorkers(),
            session.getMaxWorkers());
  }

  private static String describe(JobInfo job) {
    List<String> lines = new ArrayList<>();
    lines.add(Terminal.oneLine(job.getId() + "  " + job.getState() + "  " + job.getName()).strip());
    lines.add(
        "Submitted at "
            + JobLines.submitted(job)
            + (job.getFinishTime() > 0 ? "; took " : "; so far ")
            + JobLines.took(job)
            + (job.getMasterRestarts() > 0 ? "; master restarts: " + job.getMasterRestarts() : ""));
    Terminal.printable(job.getReason()).lines().forEach(line -> lines.add("  " + line));
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("STAGE", "TASKS", "PROGRESS", "RUNNING", "FAILED", "KILLED"));
    for (StageInfo stage : job.getStagesList()) {
      AttemptCounts attempts = stage.getAttempts();
      rows.add(
          List.of(
              stage.getName(),
              stage.getSucceeded() + "/" + stage.getTasks(),
              JobLines.percent(stage.getProgress()),
              Integer.toString(attempts.getRunning()),
              Integer.toString(attempts.getFailed()),
              Integer.toString(attempts.getKilled())));
    }
    lines.addAll(Terminal.table(rows));
    return String.join("\n", lines);
  }
}

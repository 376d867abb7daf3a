package dev.reprise.recovery.debug;

import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.TaskId;
import dev.reprise.proto.debug.Finding;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Why a job failed or was killed. */
final class RootCause {
  private static final Pattern MEMORY =
      Pattern.compile(
          "OutOfMemoryError|Java heap space|GC overhead limit|"
              + "beyond (the '\\w+'|physical|virtual) memory limit");
  private static final Pattern TIMEOUT = Pattern.compile("(?i)timed out after \\d+ s");

  private RootCause() {}

  /** Empty unless the job has a verdict. */
  static Optional<Finding> of(JobView job) {
    JobRecord.Verdict verdict = job.verdict();
    if (verdict == null) {
      return Optional.empty();
    }
    String reason = verdict.reason();
    if (verdict.state() == JobState.KILLED) {
      return Optional.of(ofJob(job, Finding.Cause.JOB_KILLED, "The job was killed", reason));
    }
    List<Run> failures = failuresOfCulprit(job, reason);
    if (!failures.isEmpty()) {
      return Optional.of(ofTask(job, failures));
    }
    boolean didAllWork =
        !job.runs().isEmpty()
            && job.summary().getStagesList().stream()
                .allMatch(stage -> stage.getSucceeded() == stage.getTasks());
    // Reprise's own commit is a task, so only another master's can fail without one.
    return Optional.of(
        didAllWork && job.workStages().size() == job.record.stages.size() && mentionsCommit(reason)
            ? ofJob(job, Finding.Cause.FAILING_COMMIT, "The job's commit failed", reason)
            : ofJob(job, Finding.Cause.JOB_FAILED, "The job failed", reason));
  }

  /** The cause of an attempt's failure, where its diagnostics alone tell it. */
  static Optional<Finding.Cause> namedIn(String diagnostics) {
    if (MEMORY.matcher(diagnostics).find()) {
      return Optional.of(Finding.Cause.OUT_OF_MEMORY);
    }
    return Optional.of(Finding.Cause.TIMEOUT).filter(cause -> TIMEOUT.matcher(diagnostics).find());
  }

  private static boolean mentionsCommit(String reason) {
    return reason.isBlank() || reason.toLowerCase(Locale.ROOT).contains("commit");
  }

  /** The latest first. None if the job could bear the loss of the last task that failed. */
  private static List<Run> failuresOfCulprit(JobView job, String reason) {
    Event failed = job.record.lastFailedTask;
    if (failed == null || !reason.contains(failed.getTaskFailed().getReason())) {
      return List.of();
    }
    TaskId task = failed.getTaskFailed().getTask();
    return job.runsOf(job.record.stage(task.getStage()), task.getTask())
        .filter(run -> !run.isCleanup() && job.outcomeOf(run) == JobState.FAILED)
        .toList();
  }

  private static Finding ofJob(JobView job, Finding.Cause cause, String title, String reason) {
    return Findings.ofJob(job, cause, title)
        .setDetail(Words.gist(reason))
        .setDiagnostics(reason)
        .build();
  }

  private static Finding ofTask(JobView job, List<Run> failures) {
    Run last = failures.get(0);
    String diagnostics = last.diagnostics();
    String gist = Words.gist(diagnostics);
    List<String> nodes = failures.stream().map(run -> run.worker.node).distinct().toList();
    String first = Words.gist(failures.get(failures.size() - 1).diagnostics());
    return classify(job, last, nodes)
        .setDetail(
            Words.count(failures.size(), "attempt")
                + " failed, on "
                + (nodes.size() == 1 ? nodes.get(0) : Words.count(nodes.size(), "node"))
                + ": "
                + gist
                + (first.equals(gist) ? "" : "; the first time: " + first))
        .setDiagnostics(diagnostics)
        .build();
  }

  private static Finding.Builder classify(JobView job, Run last, List<String> nodes) {
    String task = last.stage.name() + " " + last.task;
    if (last.stage.role() == StageSpec.Role.COMMIT) {
      return Findings.of(job, Finding.Cause.FAILING_COMMIT, last, "The job's commit failed");
    }
    if (last.stage.role() == StageSpec.Role.SETUP) {
      return Findings.of(job, Finding.Cause.FAILING_SETUP, last, "The job's setup failed");
    }
    if (MEMORY.matcher(last.diagnostics()).find()) {
      return Findings.of(job, Finding.Cause.OUT_OF_MEMORY, last, task + " ran out of memory");
    }
    if (last.grantMillis >= 0) {
      return Findings.of(job, Finding.Cause.FAILING_COMMIT, last, task + " failed to commit");
    }
    if (Setbacks.badNodes(job).containsAll(nodes)) {
      return Findings.of(job, Finding.Cause.BAD_NODE, last, task + " failed on a bad node");
    }
    return TIMEOUT.matcher(last.diagnostics()).find()
        ? Findings.of(job, Finding.Cause.TIMEOUT, last, task + " timed out")
        : Findings.of(job, Finding.Cause.FAILING_TASK, last, task + " failed");
  }
}

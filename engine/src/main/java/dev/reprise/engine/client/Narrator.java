package dev.reprise.engine.client;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobArchived;
import dev.reprise.proto.JobSummary;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.StageSpec;
import dev.reprise.state.Attempt;
import dev.reprise.state.Events;
import dev.reprise.state.Job;
import dev.reprise.state.Stage;
import dev.reprise.state.Summaries;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Picks out of a job's events what a person watching should be told. */
final class Narrator {

  private final Consumer<String> listener;
  private Event lastTold = Event.getDefaultInstance();
  private boolean restartUntold;
  private int adopted;
  private int kept;
  private int runningBefore;
  private final Set<String> awaited = new HashSet<>();

  Narrator(Consumer<String> listener) {
    this.listener = listener;
  }

  /** Call it after the event has been applied to the job. */
  void tell(Event event, Job job) {
    String line = lineFor(event, job);
    // Events are read again from a history, and after a power cut positions are used again.
    if (line != null
        && (event.getTime() > lastTold.getTime() || event.getPosition() > lastTold.getPosition())) {
      lastTold = event;
      listener.accept(line);
    }
  }

  /** For a job that no master will finish. */
  void tellUnfinished(Job job) {
    JobSummary summary = Summaries.of(job);
    listener.accept(
        "The journal shows "
            + job.id()
            + " unfinished, with "
            + summary.getStagesList().stream()
                .map(
                    stage ->
                        stage.getSucceeded()
                            + " of "
                            + stage.getTasks()
                            + " "
                            + stage.getName()
                            + " tasks")
                .collect(Collectors.joining(" and "))
            + " done");
  }

  void tell(String job, JobArchived archive) {
    if (!archive.getError().isEmpty()) {
      listener.accept("The history of " + job + " is missing: " + archive.getError());
    } else if (!archive.getFile().isEmpty()) {
      listener.accept("The history of " + job + " is in " + archive.getFile());
    }
  }

  private @Nullable String lineFor(Event event, Job job) {
    switch (event.getKindCase()) {
      case JOB_SUBMITTED -> {
        return job.spec().getPoolsList().stream()
            .map(PoolSpec::getReason)
            .filter(reason -> !reason.isEmpty())
            .findFirst()
            .orElse(null);
      }
      case JOB_WAITING -> {
        return job.waitingFor().isEmpty() ? null : job.id() + " is waiting for " + job.waitingFor();
      }
      case CLEANUP_ABANDONED -> {
        return job.id()
            + " could not clean up after itself: "
            + event.getCleanupAbandoned().getReason();
      }
      case JOB_RESET -> {
        restartUntold = false;
        return job.id() + " begins again, because " + event.getJobReset().getReason();
      }
      case JOB_RESUMED -> resumed(job);
      default -> settle(event);
    }
    if (!restartUntold || !awaited.isEmpty()) {
      return null;
    }
    restartUntold = false;
    return "The master of "
        + job.id()
        + " restarted: it adopted "
        + count(adopted, "running attempt")
        + (runningBefore > adopted ? " (" + (runningBefore - adopted) + " lost)" : "")
        + " and kept "
        + count(kept, "finished task");
  }

  private void resumed(Job job) {
    restartUntold = !job.spec().getForgoesRecovery();
    adopted = 0;
    kept = 0;
    awaited.clear();
    for (Stage stage : job.stages()) {
      kept += stage.role() == StageSpec.Role.WORK ? stage.succeededTasks() : 0;
    }
    job.attempts().stream()
        .filter(Attempt::awaitsAdoption)
        .forEach(attempt -> awaited.add(Events.describe(attempt.id())));
    runningBefore = awaited.size();
  }

  /** The first news of an attempt after a restart is its adoption or its loss. */
  private void settle(Event event) {
    AttemptId attempt = awaited.isEmpty() ? null : Events.attemptOf(event);
    if (attempt != null && awaited.remove(Events.describe(attempt)) && event.hasAttemptAdopted()) {
      adopted++;
    }
  }

  private static String count(int number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }
}

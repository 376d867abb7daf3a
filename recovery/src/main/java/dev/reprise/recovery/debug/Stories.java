package dev.reprise.recovery.debug;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptStopped;
import dev.reprise.proto.Estimate;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import dev.reprise.proto.debug.Story;
import dev.reprise.recovery.source.Subject;
import dev.reprise.state.Events;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Tells why a task or an attempt started, waited, was duplicated or ended. */
public final class Stories {
  /** Lines of one millisecond are told in the order of their events. */
  private record Told(long time, long position, String text) {}

  private final JobView job;
  private final List<Told> lines = new ArrayList<>();

  private Stories(JobView job) {
    this.job = job;
  }

  /** Empty if the job has no such task, or has not started such an attempt. */
  public static Optional<Story> of(JobView job, Subject subject) {
    StageRecord stage = job.record.stages.get(subject.stage());
    if (stage == null || subject.task() >= stage.tasks()) {
      return Optional.empty();
    }
    List<Run> runs =
        job.runsOf(stage, subject.task())
            .filter(run -> subject.covers(Subject.of(run.id())))
            .sorted(Comparator.comparingLong(run -> run.startPosition))
            .toList();
    if (runs.isEmpty() && subject.attempt().isPresent()) {
      return Optional.empty();
    }
    Stories stories = new Stories(job);
    runs.forEach(stories::tell);
    stage.notes(subject.task()).stream()
        .filter(note -> note.getPosition() <= job.position && concerns(note, subject))
        .forEach(note -> stories.say(note.getTime(), note.getPosition(), stories.describe(note)));
    if (runs.isEmpty()) {
      stories.say(job.endTime(), job.position, whyNoAttempt(job, stage));
    }

    Story.Builder story = Story.newBuilder().setTitle(subject.describe()).setUser(job.record.user);
    stories.lines.stream()
        .sorted(Comparator.comparingLong(Told::time).thenComparingLong(Told::position))
        .forEach(line -> story.addLinesBuilder().setTime(line.time()).setText(line.text()));
    runs.stream()
        .filter(run -> !run.isCleanup())
        .max(
            Comparator.comparing((Run run) -> job.outcomeOf(run) == JobState.SUCCEEDED)
                .thenComparingLong(run -> run.startPosition))
        .ifPresent(run -> stories.addDetails(story, run));
    return Optional.of(story.build());
  }

  private static String whyNoAttempt(JobView job, StageRecord stage) {
    if (job.record.lacksStart) {
      return "None of its attempts starts in what the journal still holds.";
    }
    return stage.openingUpTo(job.position) == null
        ? "It has not started, because its stage has not opened."
        : "It has not started, because no worker has been free for it.";
  }

  /**
   * What happens to the task, and the start of a twin, concern each of its attempts. That one which
   * ended by itself has stopped is no news.
   */
  private static boolean concerns(Event note, Subject subject) {
    if (note.hasAttemptStopped()
        && note.getAttemptStopped().getEvidence() == AttemptStopped.Evidence.REPORTED) {
      return false;
    }
    Subject about = Subject.of(note).orElseThrow();
    return note.hasAttemptStarted()
        ? !subject.covers(about)
        : about.attempt().isEmpty() || subject.covers(about);
  }

  private void addDetails(Story.Builder story, Run run) {
    story
        .setAttempt(run.id())
        .setWorker(run.worker.id)
        .setNode(run.worker.node)
        .setRunner(run.stage.runner);
    if (run.worker.nodeWebPort > 0) {
      story.setNodeWebAddress(
          run.worker.node.replaceFirst(":\\d+$", "") + ":" + run.worker.nodeWebPort);
    }
    if (job.outcomeOf(run) == JobState.SUCCEEDED) {
      story.addAllCounters(
          job.record.counters.named(run.stage.counters.of(run, job.record.counters.size())));
    }
  }

  private void say(long time, long position, String text) {
    if (time <= job.endTime()) {
      lines.add(new Told(time, position, text));
    }
  }

  private void tell(Run run) {
    String name = nameOf(run.id());
    say(
        run.startTime,
        run.startPosition,
        name
            + " started on "
            + run.worker.id
            + " at "
            + run.worker.node
            + placeOf(run)
            + ", "
            + whyStarted(run)
            + "."
            + waitOf(run));
    Run input = job.lastInputOf(run, Math.min(run.endPosition, job.position + 1));
    if (input != null && input.endPosition > run.startPosition) {
      say(
          input.endTime,
          input.endPosition,
          name + " had been waiting for input, last for " + input.name() + ".");
    }
    if (run.shuffleMillis > 0 && job.hasEnded(run)) {
      say(
          Math.min(run.endTime, run.startTime + run.shuffleMillis),
          run.endPosition,
          name + " had fetched its input.");
    }
    say(run.grantTime(), run.endPosition, name + " was granted the commit.");
    String after = Words.duration(job.endOf(run) - run.startTime);
    if (job.outcomeOf(run) == JobState.SUCCEEDED) {
      say(run.endTime, run.endPosition, name + " succeeded after " + after + ".");
    } else if (!job.hasEnded(run)) {
      say(job.endTime(), run.endPosition, name + " is still running after " + after + ".");
    }
  }

  private static String placeOf(Run run) {
    return switch (run.locality) {
      case HOST -> " (where its input lies)";
      case RACK -> " (in the rack of its input)";
      case REMOTE -> " (far from its input)";
      case NO_PREFERENCE, UNRECOGNIZED -> "";
    };
  }

  private String whyStarted(Run run) {
    return switch (run.reason) {
      case FIRST, UNRECOGNIZED -> {
        StageRecord.Opening opening = run.stage.openingUpTo(run.startPosition);
        yield opening == null
            ? "as the task's first"
            : "as the task's first; its stage had opened because "
                + opening.event().getStageOpened().getReason();
      }
      case RETRY -> "because no earlier attempt had succeeded";
      case OUTPUT_LOST -> "because the task's output had been lost";
      case CLEANUP -> "to remove what that attempt had left";
      case TWIN ->
          "as a twin"
              + run.notes(Event.KindCase.ATTEMPT_STARTED)
                  .findFirst()
                  .map(note -> because(note.getAttemptStarted().getEstimate()))
                  .orElse("");
    };
  }

  private String waitOf(Run run) {
    Blocker blocker = Blocker.ofStart(job, run);
    long ready = blocker.time();
    if (ready >= run.startTime
        || (job.record.lacksStart && blocker.kind() == Blocker.Kind.SUBMISSION)) {
      return "";
    }
    List<String> reasons = new ArrayList<>();
    if (run.slotBefore != null && run.slotBefore.endTime > ready) {
      reasons.add("its slot was busy, last with " + run.slotBefore.name());
    }
    WorkerRecord worker = run.worker;
    if (worker.launchTime > ready) {
      reasons.add("its worker was granted after " + Words.duration(worker.launchTime - ready));
    }
    if (worker.launchTime > 0 && worker.attachTime > ready) {
      reasons.add(
          "its worker took " + Words.duration(worker.attachTime - worker.launchTime) + " to start");
    }
    if (job.outages().stream()
        .anyMatch(gap -> gap.getTo() > ready && gap.getFrom() < run.startTime)) {
      reasons.add("the master was down");
    }
    return " It had waited "
        + Words.duration(run.startTime - ready)
        + (reasons.isEmpty() ? " for a worker." : ": " + String.join("; ", reasons) + ".");
  }

  private String describe(Event note) {
    AttemptId attempt = Events.attemptOf(note);
    String name = attempt == null ? "The task" : nameOf(attempt);
    return name
        + switch (note.getKindCase()) {
          case ATTEMPT_STARTED ->
              " started as a twin" + because(note.getAttemptStarted().getEstimate()) + ".";
          case TWIN_QUEUED ->
              " was to get a twin" + because(note.getTwinQueued().getEstimate()) + ".";
          case TWIN_WITHDRAWN -> " no longer needed a twin.";
          case ATTEMPT_ADOPTED -> " was adopted by a new master.";
          case ATTEMPT_FAILED -> " failed: " + note.getAttemptFailed().getReason().strip();
          case ATTEMPT_KILLED -> " was killed: " + note.getAttemptKilled().getReason().strip();
          case ATTEMPT_STOPPED ->
              " was known to have stopped ("
                  + Words.of(note.getAttemptStopped().getEvidence())
                  + ").";
          case TASK_FAILED -> " failed for good.";
          case TASK_REOPENED -> " had to run again: " + note.getTaskReopened().getReason().strip();
          case TASK_RESTORED -> " did not have to run again after all.";
          default -> ": " + Words.of(note.getKindCase()) + ".";
        };
  }

  private static String because(Estimate estimate) {
    return estimate.getReason().isEmpty() ? "" : ", because " + Words.of(estimate);
  }

  private static String nameOf(AttemptId id) {
    return (id.getCleanup() ? "The clean-up of attempt " : "Attempt ") + id.getNumber();
  }
}

package dev.reprise.recovery.source;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Event;
import dev.reprise.proto.TaskId;
import dev.reprise.state.Events;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A task, or one attempt of it. The job is empty where its name did not say. */
public record Subject(String job, String stage, int task, OptionalInt attempt) {
  private static final Pattern NAME =
      Pattern.compile("(.+?)[/ ](\\d{1,9})(?:(?:/| attempt )(\\d{1,9}))?");

  /** Reads {@code map/3} and {@code map/3/0}, or {@code map 3 attempt 0} as Reprise prints it. */
  public static Subject parse(String text) {
    Matcher name = NAME.matcher(text.strip());
    if (!name.matches()) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a task, such as map/3, or an attempt, such as map/3/0");
    }
    return new Subject(
        "",
        name.group(1),
        Integer.parseInt(name.group(2)),
        name.group(3) == null
            ? OptionalInt.empty()
            : OptionalInt.of(Integer.parseInt(name.group(3))));
  }

  /** The task that an event is about, with the attempt if it names one. */
  public static Optional<Subject> of(Event event) {
    return switch (event.getKindCase()) {
      case TASK_SUCCEEDED -> Optional.of(of(event.getTaskSucceeded().getAttempt()));
      case TASK_FAILED -> Optional.of(of(event.getTaskFailed().getTask()));
      case TASK_REOPENED -> Optional.of(of(event.getTaskReopened().getTask()));
      case TASK_RESTORED -> Optional.of(of(event.getTaskRestored().getTask()));
      default -> Optional.ofNullable(Events.attemptOf(event)).map(Subject::of);
    };
  }

  public static Subject of(AttemptId id) {
    return new Subject(id.getJob(), id.getStage(), id.getTask(), OptionalInt.of(id.getNumber()));
  }

  private static Subject of(TaskId id) {
    return new Subject(id.getJob(), id.getStage(), id.getTask(), OptionalInt.empty());
  }

  /** Whether the other is this, or an attempt of this task. */
  public boolean covers(Subject other) {
    return (job.isEmpty() || job.equals(other.job))
        && stage.equals(other.stage)
        && task == other.task
        && (attempt.isEmpty() || attempt.equals(other.attempt));
  }

  public String describe() {
    return stage + " " + task + (attempt.isEmpty() ? "" : " attempt " + attempt.getAsInt());
  }
}

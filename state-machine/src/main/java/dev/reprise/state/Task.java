package dev.reprise.state;

import com.google.protobuf.ByteString;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.StageSnapshot.TaskState;
import dev.reprise.proto.TaskId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One unit of work, and its attempts that may still act. */
public final class Task {
  /** What a succeeded attempt left, and where. */
  public record Output(int attempt, String node, ByteString result) {}

  private final Stage stage;
  private final int index;
  TaskState state = TaskState.OPEN;
  List<Attempt> attempts = List.of();
  int nextNumber;
  int failures;
  boolean granted;
  @Nullable Output output;

  Task(Stage stage, int index) {
    this.stage = stage;
    this.index = index;
  }

  public Stage stage() {
    return stage;
  }

  public int index() {
    return index;
  }

  public TaskId id() {
    return TaskId.newBuilder()
        .setJob(stage.job().id())
        .setStage(stage.name())
        .setTask(index)
        .build();
  }

  public AttemptId attemptId(int number) {
    return AttemptId.newBuilder()
        .setJob(stage.job().id())
        .setStage(stage.name())
        .setTask(index)
        .setNumber(number)
        .build();
  }

  public TaskState state() {
    return state;
  }

  /** Whether it has neither succeeded nor failed, or has been reopened. */
  public boolean isOpen() {
    return state == TaskState.OPEN;
  }

  public boolean isRunning() {
    return oldestRunning() != null;
  }

  /** Not a clean-up. */
  public @Nullable Attempt oldestRunning() {
    for (Attempt attempt : attempts) {
      if (attempt.running && !attempt.isCleanup()) {
        return attempt;
      }
    }
    return null;
  }

  /** More than one if it has a twin. */
  public int runningAttempts() {
    int count = 0;
    for (Attempt attempt : attempts) {
      count += attempt.running && !attempt.isCleanup() ? 1 : 0;
    }
    return count;
  }

  public List<Attempt> attempts() {
    return attempts;
  }

  public @Nullable Attempt attempt(int number, boolean cleanup) {
    // By index, since nearly every event comes here, and the quick compiler allocates iterators.
    for (int place = 0; place < attempts.size(); place++) {
      Attempt attempt = attempts.get(place);
      if (attempt.id().getNumber() == number && attempt.isCleanup() == cleanup) {
        return attempt;
      }
    }
    return null;
  }

  /** The attempt that may be committing, even if it has been failed or killed. */
  public @Nullable Attempt grantHolder() {
    for (Attempt attempt : attempts) {
      if (attempt.holdsGrant()) {
        return attempt;
      }
    }
    return null;
  }

  /** Whether any attempt has been granted the commit since the task was last opened. */
  public boolean wasGranted() {
    return granted;
  }

  /** Higher than the number of every attempt so far. */
  public int nextNumber() {
    return nextNumber;
  }

  public int failures() {
    return failures;
  }

  /** Of its latest success, even if it has been reopened since. */
  public @Nullable Output output() {
    return output;
  }

  void moveTo(TaskState next) {
    count(-1);
    state = next;
    count(1);
    stage.outcomeChanged(this);
  }

  private void count(int change) {
    if (state == TaskState.SUCCEEDED) {
      stage.succeededTasks += change;
    } else if (state == TaskState.FAILED) {
      stage.failedTasks += change;
    }
  }

  void add(Attempt attempt) {
    attempts =
        attempts.isEmpty()
            ? List.of(attempt)
            : Stream.concat(attempts.stream(), Stream.of(attempt)).toList();
    stage.attempts.add(attempt);
    if (attempt.running && !attempt.isCleanup()) {
      stage.runningAttempts++;
      stage.runningTwins += runningAttempts() > 1 ? 1 : 0;
    }
    stage.reindex(this);
  }

  /** A twin that has not started is of no use once the task's attempts have changed. */
  void dropQueuedTwin() {
    attempts.forEach(attempt -> stage.queueTwin(attempt, null));
  }

  void end(Attempt attempt) {
    stage.queueTwin(attempt, null);
    attempt.running = false;
    attempt.awaitsAdoption = false;
    if (!attempt.isCleanup()) {
      stage.runningAttempts--;
      stage.runningTwins -= isRunning() ? 1 : 0;
    }
    stage.reindex(this);
  }

  void remove(Attempt attempt) {
    attempts =
        attempts.size() == 1
            ? List.of()
            : attempts.stream().filter(other -> !other.equals(attempt)).toList();
    stage.attempts.remove(attempt);
  }
}

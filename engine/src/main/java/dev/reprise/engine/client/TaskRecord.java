package dev.reprise.engine.client;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A task that has been started, with all its attempts. */
public final class TaskRecord {
  final List<AttemptRecord> attempts = new ArrayList<>(1);
  @Nullable AttemptRecord success;

  TaskRecord() {}

  /** In order of their start, and without clean-ups. */
  public List<AttemptRecord> attempts() {
    return Collections.unmodifiableList(attempts);
  }

  public @Nullable AttemptRecord attempt(int number) {
    for (int index = attempts.size() - 1; index >= 0; index--) {
      if (attempts.get(index).id().getNumber() == number) {
        return attempts.get(index);
      }
    }
    return null;
  }

  /**
   * The one attempt that stands for the task: its latest success, or else the most advanced that is
   * running. Never one that was given up, so that nothing is counted twice.
   */
  public Optional<AttemptRecord> best() {
    return success != null
        ? Optional.of(success)
        : attempts.stream()
            .filter(AttemptRecord::isRunning)
            .max(Comparator.comparingDouble(AttemptRecord::progress));
  }

  public long startTime() {
    return attempts.get(0).startTime();
  }

  /** When an attempt last ended. */
  public long endTime() {
    return attempts.stream().mapToLong(AttemptRecord::endTime).max().orElse(0);
  }
}

package dev.reprise.cli;

import dev.reprise.recovery.source.Subject;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Narrows a command to one task or attempt. */
final class SubjectOptions {
  @Option(
      names = "--task",
      paramLabel = "TASK",
      converter = Converters.ToTask.class,
      description = "As in map/3, or Hadoop's id.")
  private @Nullable Subject task;

  @Option(
      names = "--attempt",
      paramLabel = "ATTEMPT",
      converter = Converters.ToAttempt.class,
      description = "As in map/3/0, or Hadoop's id.")
  private @Nullable Subject attempt;

  Optional<Subject> subject() {
    return Optional.ofNullable(attempt == null ? task : attempt);
  }
}

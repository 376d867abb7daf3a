package dev.reprise.cli;

import dev.reprise.recovery.source.Subject;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Narrows a command to one task or attempt. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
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

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  Optional<Subject> subject() {
    if (task != null && attempt != null) {
      throw new ParameterException(command.commandLine(), "Give --task or --attempt, not both");
    }
    return Optional.ofNullable(attempt == null ? task : attempt);
  }
}

package dev.reprise.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "jar",
    description = "Runs a job jar, as `hadoop jar` does: locally, unless -Dreprise.target=yarn.",
    customSynopsis = "reprise jar [-DKEY=VALUE]... JAR [CLASS] [ARGS...]")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class JarCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private Program program;

  @Parameters(index = "0", paramLabel = "JAR", description = "The program.")
  private Path jar;

  @Parameters(
      index = "1..*",
      paramLabel = "[CLASS] ARGS",
      description = "Its main class, unless its manifest names one, and its arguments.")
  private List<String> arguments = List.of();

  @Override
  public Integer call() throws IOException, ReflectiveOperationException {
    Optional<String> declared = Program.mainClassOf(jar);
    if (declared.isPresent() && !declared.get().equals(Examples.DRIVER)) {
      program.run(jar, declared.get(), arguments);
      return 0;
    }
    if (arguments.isEmpty()) {
      throw new ParameterException(
          spec.commandLine(),
          declared.isPresent() ? Examples.choices() : jar + " names no main class, so give one");
    }
    String main =
        declared.isPresent() ? Examples.classOf(arguments.get(0), spec) : arguments.get(0);
    program.run(jar, main, arguments.subList(1, arguments.size()));
    return 0;
  }
}

package dev.reprise.cli;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.worker.WorkerProcess;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** Results go to standard output and progress to standard error. */
@Command(
    name = "reprise",
    description = "Runs MapReduce jobs on reused workers, through a crash of their master.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Reprise.Version.class,
    subcommands = {
      JarCommand.class,
      ExampleCommand.class,
      ResumeCommand.class,
      SubmitCommand.class,
      WorkerCommand.class,
      SessionCommand.class,
      MasterCommand.class,
      JobsCommand.class,
      StatusCommand.class,
      KillCommand.class,
      LogsCommand.class,
      TokenCommand.class,
      EventsCommand.class,
      ReplayCommand.class,
      ExplainCommand.class,
      WhatIfCommand.class,
      DiffCommand.class,
      TraceCommand.class,
      UiCommand.class,
      ClasspathCommand.class,
      WarmCommand.class
    },
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {"0:success", "1:a failed job, or input that cannot be read", "2:a wrong call"})
public final class Reprise {
  static final int FAILURE = 1;

  private Reprise() {}

  public static void main(String[] args) {
    CommandLine command =
        new CommandLine(new Reprise())
            .setExpandAtFiles(false)
            .setExecutionExceptionHandler((error, failed, parsed) -> report(error));
    for (String runsProgram : List.of("jar", "example")) {
      requireNonNull(command.getSubcommands().get(runsProgram)).setStopAtPositional(true);
    }
    int status = command.execute(args);
    // A program that returns from main may have left threads that are meant to go on.
    if (status != 0) {
      System.exit(status);
    }
  }

  private static int report(Exception error) {
    Throwable cause =
        error instanceof InvocationTargetException && error.getCause() != null
            ? error.getCause()
            : error;
    Optional<String> explanation = Failures.explain(cause);
    if (explanation.isPresent()) {
      System.err.println("reprise: " + Terminal.printable(explanation.get()));
    } else {
      System.err.println(WorkerProcess.stackTrace(cause));
    }
    return FAILURE;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"Reprise " + Reprise.class.getPackage().getImplementationVersion()};
    }
  }
}

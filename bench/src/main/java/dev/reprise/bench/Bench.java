package dev.reprise.bench;

import dev.reprise.bench.all.AllCommand;
import dev.reprise.bench.engine.EngineCommand;
import dev.reprise.bench.failover.FailoverCommand;
import dev.reprise.bench.history.HistoryCommand;
import dev.reprise.bench.interfaces.InterfacesCommand;
import dev.reprise.bench.jobs.JobsCommand;
import dev.reprise.bench.local.LocalCommand;
import dev.reprise.bench.recovery.RecoveryCommand;
import dev.reprise.bench.session.SessionCommand;
import dev.reprise.bench.speculation.SpeculationCommand;
import dev.reprise.bench.support.BenchFailure;
import picocli.CommandLine;
import picocli.CommandLine.ParseResult;

/** What {@code bin/bench} runs. Whole jobs are the default; other benchmarks are subcommands. */
public final class Bench {
  private Bench() {}

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new JobsCommand())
            .addSubcommand(new AllCommand())
            .addSubcommand(new LocalCommand())
            .addSubcommand(new EngineCommand())
            .addSubcommand(new FailoverCommand())
            .addSubcommand(new RecoveryCommand())
            .addSubcommand(new SessionCommand())
            .addSubcommand(new SpeculationCommand())
            .addSubcommand(new HistoryCommand())
            .addSubcommand(new InterfacesCommand())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExecutionExceptionHandler(Bench::report)
            .execute(args));
  }

  private static int report(Exception failure, CommandLine command, ParseResult parsed)
      throws Exception {
    if (failure instanceof InterruptedException) {
      return 1;
    }
    if (!(failure instanceof BenchFailure)) {
      throw failure;
    }
    command.getErr().println("bench: " + failure.getMessage());
    return 1;
  }
}

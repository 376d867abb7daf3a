package dev.reprise.bench.local;

import dev.reprise.bench.report.Machine;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The command line of the local-mode benchmark. */
@Command(
    name = "local",
    description = "Times wordcount and terasort in local mode, and on Hadoop's LocalJobRunner.")
public final class LocalCommand implements Callable<Integer> {
  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  @Spec
  CommandSpec spec;

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Timed runs of each (default: ${DEFAULT-VALUE}).")
  int runs = 3;

  @Option(
      names = "--scale",
      paramLabel = "FACTOR",
      description = "Multiplies wordcount's files and the tera rows (default: 1).")
  double scale = 1;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (runs < 1 || !Double.isFinite(scale) || scale <= 0) {
      throw new ParameterException(
          spec.commandLine(), "--runs must be at least 1, and --scale above 0");
    }
    LocalComparison comparison = new LocalComparison(scale, runs);
    comparison.run();
    System.out.print(Machine.describe() + "\n" + comparison.render());
    return 0;
  }
}

package dev.reprise.bench.all;

import dev.reprise.bench.cluster.ClusterOptions;
import dev.reprise.bench.report.Machine;
import dev.reprise.bench.support.BenchFailure;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The command line of a whole run. */
@Command(
    name = "all",
    sortOptions = false,
    description = "Runs every benchmark, and prints the goals and all figures as Markdown.")
public final class AllCommand implements Callable<Integer> {
  /** Short, so that one job that hangs does not hold up all the other parts. */
  private static final int TIMEOUT_MINUTES = 8;

  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  @Spec
  CommandSpec spec;

  @Parameters(paramLabel = "PART", description = "Any of ${COMPLETION-CANDIDATES} (default: all).")
  List<Part> named = List.of(Part.values());

  @Option(names = "--skip", split = ",", paramLabel = "PART", description = "Parts to leave out.")
  List<Part> skipped = List.of();

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Timed runs of each workload that has a goal (default: ${DEFAULT-VALUE}).")
  int runs = 3;

  @Option(
      names = "--wider-runs",
      paramLabel = "N",
      description = "Of the wider workloads and the straggler (default: ${DEFAULT-VALUE}).")
  int widerRuns = 1;

  @Option(
      names = "--smoke",
      description = "Runs each part once and small, only to show that it works.")
  boolean smoke;

  @Mixin ClusterOptions clusterOptions = ClusterOptions.withTimeout(TIMEOUT_MINUTES);

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<Part> parts =
        Stream.of(Part.values())
            .filter(part -> named.contains(part) && !skipped.contains(part))
            .toList();
    if (runs < 1 || widerRuns < 1 || parts.isEmpty()) {
      throw new ParameterException(
          spec.commandLine(),
          "--runs and --wider-runs must be at least 1, and --skip must leave a part");
    }
    Document document = new Document(System.out, smoke ? " (smoke run)" : "");
    WholeRun run =
        new WholeRun(
            clusterOptions.settings(), smoke ? Size.SMOKE : Size.full(runs, widerRuns), document);
    document.paragraph(
        "Measured on "
            + Machine.describe()
            + ".\nWith few cores, JVM start-up weighs more than on a large cluster.");
    if (smoke) {
      document.paragraph(
          "**A smoke run, on inputs of about a hundredth of their size: its figures mean nothing.**");
    }
    run.run(parts);
    if (!document.failures().isEmpty()) {
      throw new BenchFailure("failed: " + String.join(", ", document.failures()));
    }
    return 0;
  }
}

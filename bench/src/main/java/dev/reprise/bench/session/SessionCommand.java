package dev.reprise.bench.session;

import dev.reprise.bench.cluster.Cluster;
import dev.reprise.bench.cluster.ClusterOptions;
import dev.reprise.bench.cluster.Engine;
import dev.reprise.bench.report.Machine;
import dev.reprise.bench.session.SessionBenchmark.Counts;
import dev.reprise.bench.support.Project;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The command line of the session benchmark. */
@Command(
    name = "session",
    sortOptions = false,
    description = "Times a tiny job on warm sessions of Reprise and Tez, and on stock MapReduce.")
public final class SessionCommand implements Callable<Integer> {
  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  @Spec
  CommandSpec spec;

  @Option(
      names = "--engines",
      split = ",",
      paramLabel = "ENGINE",
      description = "Any of ${COMPLETION-CANDIDATES}, in the order to run them (default: all).")
  List<Engine> engines = List.of(Engine.values());

  @Option(
      names = "--warm-ups",
      paramLabel = "N",
      description = "Untimed jobs on each session (default: ${DEFAULT-VALUE}).")
  int warmUps = Counts.DEFAULT.warmUps();

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Timed jobs from a running client on each session (default: ${DEFAULT-VALUE}).")
  int runs = Counts.DEFAULT.sessionRuns();

  @Option(
      names = "--slow-runs",
      paramLabel = "N",
      description = "Timed jobs on stock, and through hadoop jar (default: ${DEFAULT-VALUE}).")
  int slowRuns = Counts.DEFAULT.slowRuns();

  @Option(
      names = "--tez",
      paramLabel = "KEY=VALUE",
      description = "Changes or adds a setting of the tuned Tez session.")
  Map<String, String> tezChanges = new LinkedHashMap<>();

  @Mixin ClusterOptions clusterOptions = new ClusterOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (warmUps < 1 || runs < 1 || slowRuns < 1) {
      throw new ParameterException(
          spec.commandLine(), "--warm-ups, --runs and --slow-runs must be at least 1");
    }
    SessionBenchmark benchmark =
        new SessionBenchmark(
            engines.stream().distinct().toList(), new Counts(warmUps, runs, slowRuns), tezChanges);
    try (Cluster cluster = new Cluster(Project.current(), clusterOptions.settings())) {
      cluster.start();
      String report = benchmark.run(cluster);
      System.out.println(Machine.describe() + "\n" + cluster.describe());
      System.out.println("With few cores, JVM start-up weighs more than on a large cluster.");
      System.out.print(report);
    }
    return 0;
  }
}

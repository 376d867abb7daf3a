package dev.reprise.bench.session;

import dev.reprise.bench.cluster.Cluster;
import dev.reprise.bench.cluster.ClusterOptions;
import dev.reprise.bench.cluster.Engine;
import dev.reprise.bench.jobs.Results;
import dev.reprise.bench.report.Machine;
import dev.reprise.bench.session.SessionComparison.Counts;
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
  int warmUps = 30;

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Timed jobs from a running client on each session (default: ${DEFAULT-VALUE}).")
  int runs = 15;

  @Option(
      names = "--slow-runs",
      paramLabel = "N",
      description = "Timed jobs on stock, and through hadoop jar (default: ${DEFAULT-VALUE}).")
  int slowRuns = 3;

  @Option(
      names = "--tez",
      paramLabel = "KEY=VALUE",
      description = "Changes or adds a setting of the tuned Tez session.")
  Map<String, String> tezChanges = new LinkedHashMap<>();

  @Mixin ClusterOptions clusterOptions = new ClusterOptions();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Print this help.")
  boolean help;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (warmUps < 1 || runs < 1 || slowRuns < 1) {
      throw new ParameterException(
          spec.commandLine(), "--warm-ups, --runs and --slow-runs must be at least 1");
    }
    Project project = Project.current();
    List<Engine> chosen = engines.stream().distinct().toList();
    List<String> tezSettings = TezSettings.tuned(tezChanges);
    Results results = new Results(chosen);
    try (Cluster cluster = new Cluster(project, clusterOptions.settings())) {
      cluster.start();
      SessionComparison comparison =
          new SessionComparison(project, cluster, new Counts(warmUps, runs, slowRuns), results);
      for (Engine engine : chosen) {
        switch (engine) {
          case REPRISE -> comparison.measureReprise();
          case STOCK -> comparison.measureStock();
          case TEZ -> comparison.measureTez(tezSettings);
        }
      }
      System.out.print(conditions(cluster, comparison.checkOutputs()) + "\n" + results.render());
    }
    if (chosen.contains(Engine.TEZ)) {
      System.out.println("\nTez's settings, beside those of the cluster's tez-site.xml:");
      tezSettings.forEach(
          setting ->
              System.out.println(
                  "  " + setting + (TezSettings.warm().contains(setting) ? "" : " (tuned only)")));
    }
    return 0;
  }

  private String conditions(Cluster cluster, int jobs) throws IOException {
    return """
        %s
        Hadoop %s on one host. All %s jobs wrote the same output.
        Client wall clock in milliseconds: median (min to max) of %s job(s) on a session after %s
        untimed, and of %s on stock or through hadoop jar.
        With few cores, JVM start-up weighs more than on a large cluster.
        """
        .formatted(
            Machine.describe(),
            cluster.resourceManager().hadoopVersion(),
            jobs,
            runs,
            warmUps,
            slowRuns);
  }
}

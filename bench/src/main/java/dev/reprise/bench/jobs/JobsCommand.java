package dev.reprise.bench.jobs;

import dev.reprise.bench.cluster.Cluster;
import dev.reprise.bench.cluster.ClusterOptions;
import dev.reprise.bench.cluster.ClusterSettings;
import dev.reprise.bench.cluster.Engine;
import dev.reprise.bench.report.Machine;
import dev.reprise.bench.support.BenchFailure;
import dev.reprise.bench.support.Project;
import dev.reprise.bench.workload.Workload;
import dev.reprise.bench.workload.Workloads;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

/** The command line of the whole-job comparison. */
@Command(
    name = "bench",
    sortOptions = false,
    description = "Times the same MapReduce jobs on Reprise and its peers, on a one-host Hadoop.")
public final class JobsCommand implements Callable<Integer> {
  private final Project project = Project.current();

  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  @Spec
  CommandSpec spec;

  @Parameters(
      paramLabel = "WORKLOAD",
      description = "Any of ${COMPLETION-CANDIDATES} (default: tiny to straggler).")
  List<Workload> workloads = List.copyOf(EnumSet.range(Workload.TINY, Workload.STRAGGLER));

  @Option(
      names = "--engines",
      split = ",",
      paramLabel = "ENGINE",
      description = "Any of ${COMPLETION-CANDIDATES} (default: all).")
  List<Engine> engines = List.of(Engine.values());

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Timed runs of each workload on each engine (default: ${DEFAULT-VALUE}).")
  int runs = 3;

  @Option(
      names = "--scale",
      paramLabel = "FACTOR",
      description = "Multiplies the size of all but tiny, crash and straggler (default: 1).")
  double scale = 1;

  @Mixin ClusterOptions clusterOptions = new ClusterOptions();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Print this help.")
  boolean help;

  @Override
  public Integer call() throws InterruptedException {
    require(runs >= 1, "--runs must be at least 1");
    require(scale > 0 && Double.isFinite(scale), "--scale must be a number above 0");
    try {
      compare(clusterOptions.settings());
    } catch (IOException e) {
      throw new BenchFailure(e.toString(), e);
    }
    return 0;
  }

  private void compare(ClusterSettings settings) throws IOException, InterruptedException {
    try (Cluster cluster = new Cluster(project, settings)) {
      cluster.start();
      String conditions = conditions(cluster);
      Results results = new Results(distinct(engines));
      Comparison comparison =
          new Comparison(cluster, new Workloads(project, cluster, scale), results);
      for (Engine engine : distinct(engines)) {
        comparison.warmUp(engine);
      }
      for (Workload workload : distinct(workloads)) {
        comparison.run(workload, distinct(engines), runs);
      }
      System.out.print(conditions + "\n" + results.render());
    }
  }

  private String conditions(Cluster cluster) throws IOException {
    return """
        %s
        %s
        Client wall clock in seconds: median (min to max) of %s run(s)%s
        With few cores, JVM start-up weighs more than on a large cluster.
        """
        .formatted(
            Machine.describe(), cluster.describe(), runs, scale == 1 ? "" : ", at scale " + scale);
  }

  private void require(boolean condition, String message) {
    if (!condition) {
      throw new ParameterException(spec.commandLine(), message);
    }
  }

  private static <T> List<T> distinct(List<T> values) {
    return values.stream().distinct().toList();
  }
}

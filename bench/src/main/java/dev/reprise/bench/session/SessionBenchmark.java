package dev.reprise.bench.session;

import dev.reprise.bench.cluster.Cluster;
import dev.reprise.bench.cluster.Engine;
import dev.reprise.bench.jobs.Results;
import dev.reprise.bench.support.Project;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The session benchmark and its report, on a cluster that is up.
 *
 * @param tezChanges to the settings of the tuned Tez session
 */
public record SessionBenchmark(
    List<Engine> engines, Counts counts, Map<String, String> tezChanges) {
  /**
   * How many jobs to run.
   *
   * @param warmUps untimed, on each session
   * @param sessionRuns timed, from a running client on each session
   * @param slowRuns timed, of whatever starts a JVM for each job
   */
  public record Counts(int warmUps, int sessionRuns, int slowRuns) {
    public static final Counts DEFAULT = new Counts(30, 15, 3);
  }

  public String run(Cluster cluster) throws IOException, InterruptedException {
    Results results = new Results(engines);
    SessionComparison comparison =
        new SessionComparison(Project.current(), cluster, counts, results);
    for (Engine engine : engines) {
      switch (engine) {
        case REPRISE -> comparison.measureReprise();
        case STOCK -> comparison.measureStock();
        case TEZ -> comparison.measureTez(TezSettings.tuned(tezChanges));
      }
    }
    return """
        Client wall clock in milliseconds: median (min to max) of %s job(s) on a session after %s
        untimed, and of %s where a job starts a JVM. All %s jobs wrote the same output.

        %s%s"""
        .formatted(
            counts.sessionRuns(),
            counts.warmUps(),
            counts.slowRuns(),
            comparison.checkOutputs(),
            results.render(),
            engines.contains(Engine.TEZ) ? tezSettings() : "");
  }

  private String tezSettings() {
    return TezSettings.tuned(tezChanges).stream()
        .map(each -> "- `" + each + (TezSettings.warm().contains(each) ? "`" : "` (tuned only)"))
        .collect(
            Collectors.joining(
                "\n", "\nTez's settings, beside those of the cluster's tez-site.xml:\n\n", "\n"));
  }
}

package dev.reprise.bench.all;

import static dev.reprise.bench.cluster.Engine.REPRISE;
import static dev.reprise.bench.cluster.Engine.STOCK;
import static dev.reprise.bench.cluster.Engine.TEZ;

import dev.reprise.bench.cluster.Cluster;
import dev.reprise.bench.cluster.ClusterSettings;
import dev.reprise.bench.cluster.Engine;
import dev.reprise.bench.jobs.Comparison;
import dev.reprise.bench.jobs.Results;
import dev.reprise.bench.session.SessionBenchmark;
import dev.reprise.bench.support.BenchFailure;
import dev.reprise.bench.support.Progress;
import dev.reprise.bench.support.Project;
import dev.reprise.bench.workload.Workload;
import dev.reprise.bench.workload.Workloads;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The parts that share a cluster, which starts when the first of them needs it. */
final class ClusterParts implements AutoCloseable {
  private final ClusterSettings settings;
  private final Size size;
  private final Document document;
  private final Results results = new Results(List.of(Engine.values()));
  private final Set<Engine> warm = EnumSet.noneOf(Engine.class);
  private @Nullable Cluster started;

  ClusterParts(ClusterSettings settings, Size size, Document document) {
    this.settings = settings;
    this.size = size;
    this.document = document;
  }

  /** The figures of every workload that has succeeded so far. */
  Results results() {
    return results;
  }

  void compare(List<Workload> workloads, int runs) throws InterruptedException {
    Results table =
        new Results(
            workloads.stream()
                .flatMap(each -> enginesOf(each).stream())
                .distinct()
                .sorted()
                .toList());
    for (Workload workload : workloads) {
      attempt(workload.toString(), () -> table.addAll(measure(cluster(), workload, runs)));
    }
    results.addAll(table);
    document.paragraph(
        runs == 1
            ? "Client wall clock in seconds, of one run each."
            : "Client wall clock in seconds: median (min to max) of " + runs + " runs.");
    document.paragraph(table.render());
  }

  /** Stock has no sessions, and its time for the same job is among the whole jobs. */
  void session() throws InterruptedException {
    SessionBenchmark benchmark =
        new SessionBenchmark(List.of(REPRISE, STOCK, TEZ), size.session(), Map.of());
    attempt("session", () -> document.paragraph(benchmark.run(cluster())));
  }

  /** Stops the cluster, if it runs. */
  @Override
  public void close() {
    if (started != null) {
      started.close();
      started = null;
      warm.clear();
    }
  }

  /** A peer runs only where a goal or the manual compares with it: stock needs minutes for some. */
  private static List<Engine> enginesOf(Workload workload) {
    return switch (workload) {
      case TINY, TERAGEN -> List.of(REPRISE, STOCK, TEZ);
      case MANY, WORDCOUNT, TERASORT -> List.of(REPRISE, TEZ);
      case CRASH,
          STRAGGLER,
          GREP,
          PI,
          SECONDARYSORT,
          SECONDARYSORT_X10,
          STREAMING,
          DISTCP,
          REDUCERS ->
          List.of(REPRISE, STOCK);
    };
  }

  /** In results of its own, so that a workload whose outputs differ leaves no figure. */
  private Results measure(Cluster cluster, Workload workload, int runs)
      throws IOException, InterruptedException {
    List<Engine> engines = enginesOf(workload);
    Results own = new Results(engines);
    Comparison comparison =
        new Comparison(cluster, new Workloads(Project.current(), cluster, size.scale()), own);
    for (Engine engine : engines) {
      if (warm.add(engine)) {
        comparison.warmUp(engine);
      }
    }
    comparison.run(workload, engines, runs);
    return own;
  }

  /** After a failure, the next step gets an idle cluster: this one, or else a new one. */
  private void attempt(String name, Document.Step step) throws InterruptedException {
    if (document.attempt(name, step) || started == null) {
      return;
    }
    try {
      started.endJobs();
      started.fs("-rm", "-r", "-f", "-skipTrash", Workloads.OUTPUT);
      started.awaitIdle();
    } catch (IOException | BenchFailure e) {
      Progress.say("giving this cluster up: " + e.getMessage());
      close();
    }
  }

  private Cluster cluster() throws IOException, InterruptedException {
    if (started == null) {
      Cluster cluster = new Cluster(Project.current(), settings);
      try {
        cluster.start();
      } catch (IOException | RuntimeException e) {
        cluster.close();
        throw e;
      }
      started = cluster;
      document.paragraph(cluster.describe() + ".");
    }
    return started;
  }
}

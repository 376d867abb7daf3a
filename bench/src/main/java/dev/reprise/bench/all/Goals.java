package dev.reprise.bench.all;

import static dev.reprise.bench.cluster.Engine.REPRISE;
import static dev.reprise.bench.cluster.Engine.STOCK;
import static dev.reprise.bench.cluster.Engine.TEZ;

import dev.reprise.bench.cluster.Engine;
import dev.reprise.bench.jobs.Comparison;
import dev.reprise.bench.jobs.Results;
import dev.reprise.bench.jobs.Results.Row;
import dev.reprise.bench.report.Samples;
import dev.reprise.bench.report.Table;
import dev.reprise.bench.workload.Workload;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Holds the figures against the project's goals. */
final class Goals {
  private final Table table =
      new Table(
          List.of("workload", "reprise, s", "peer", "peer, s", "peer / reprise", "goal", "met"));

  private Goals() {}

  static String render(Results cluster, Results local) {
    Goals goals = new Goals();
    goals.onCluster(cluster, Row.of(Workload.TINY), 2, TEZ);
    goals.onCluster(cluster, Row.of(Workload.MANY), 3, TEZ);
    goals.onCluster(cluster, Row.of(Workload.WORDCOUNT), 2, TEZ);
    goals.onCluster(cluster, Row.of(Workload.TERASORT), 2, TEZ);
    goals.onCluster(cluster, Row.of(Workload.TERAGEN), 1.5, STOCK, TEZ);
    goals.onCluster(cluster, Comparison.TIME_ADDED_BY_CRASH, 10, STOCK);
    for (Workload workload : List.of(Workload.WORDCOUNT, Workload.TERASORT)) {
      goals.add("local " + workload, local, Row.of(workload), 2, STOCK, "LocalJobRunner");
    }
    return goals.table.render();
  }

  /** Of several peers, the fastest counts. */
  private void onCluster(Results results, Row row, double factor, Engine... peers) {
    Engine fastest =
        Stream.of(peers)
            // A peer without figures comes first, so that the goal counts as not measured.
            .min(
                Comparator.comparingDouble(
                    peer ->
                        results
                            .samples(row, peer)
                            .map(Samples::median)
                            .orElse(Double.NEGATIVE_INFINITY)))
            .orElseThrow();
    add(row.title(), results, row, factor, fastest, fastest.toString());
  }

  private void add(
      String title, Results results, Row row, double factor, Engine peer, String peerName) {
    String goal = BigDecimal.valueOf(factor).stripTrailingZeros().toPlainString() + "x";
    Samples ours = results.samples(row, REPRISE).orElse(null);
    Samples theirs = results.samples(row, peer).orElse(null);
    if (ours == null || theirs == null) {
      table.add(List.of(title, "-", peerName, "-", "-", goal, "not measured"));
      return;
    }
    // The time that a crash adds is a difference, which noise can bring to zero or below.
    String ratio = ours.values().get(0) > 0 ? theirs.ratioTo(ours) : "-";
    boolean met = theirs.median() > 0 && theirs.median() >= factor * ours.median();
    table.add(
        List.of(
            title, ours.summary(1), peerName, theirs.summary(1), ratio, goal, met ? "yes" : "no"));
  }
}

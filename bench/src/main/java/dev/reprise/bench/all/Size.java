package dev.reprise.bench.all;

import dev.reprise.bench.session.SessionBenchmark.Counts;
import java.util.List;
import java.util.Map;

/**
 * How much a whole run does.
 *
 * @param runs of each workload that has a goal
 * @param widerRuns of the wider workloads and the straggler
 * @param options for the parts that are commands of their own
 */
record Size(
    double scale, int runs, int widerRuns, Counts session, Map<Part, List<String>> options) {
  static final Size SMOKE =
      new Size(
          0.01,
          1,
          1,
          new Counts(1, 1, 1),
          Map.of(
              Part.ENGINE, List.of("--tasks=100", "--runs=1", "--heap-tasks=10000"),
              Part.FAILOVER, List.of("--runs=1", "--zookeeper-timeout=4"),
              Part.RECOVERY, List.of("--tasks=10000", "--runs=1"),
              Part.HISTORY, List.of("--tasks=1000", "--seconds=1", "--jump-tasks=2000", "--runs=1"),
              Part.INTERFACES, List.of("--tasks=100", "--runs=1"),
              Part.SPECULATION, List.of("--seeds=2")));

  static Size full(int runs, int widerRuns) {
    return new Size(1, runs, widerRuns, Counts.DEFAULT, Map.of());
  }
}

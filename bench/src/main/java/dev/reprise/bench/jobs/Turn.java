package dev.reprise.bench.jobs;

import dev.reprise.bench.cluster.Engine;
import dev.reprise.bench.workload.Workload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** One timed run of one engine. */
public record Turn(Engine engine, int run) {
  /** The order rotates, so that no engine always goes first, on the coldest caches. */
  public static List<Turn> of(List<Engine> engines, int runs) {
    List<Turn> turns = new ArrayList<>();
    List<Engine> order = new ArrayList<>(engines);
    for (int run = 1; run <= runs; run++) {
      for (Engine engine : order) {
        turns.add(new Turn(engine, run));
      }
      Collections.rotate(order, -1);
    }
    return turns;
  }

  /** Names the job in progress lines, and its log. */
  public String name(Workload workload) {
    return workload + "-" + engine + "-" + run;
  }
}

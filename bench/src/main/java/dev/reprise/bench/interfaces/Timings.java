package dev.reprise.bench.interfaces;

import dev.reprise.bench.report.Samples;
import dev.reprise.bench.report.Table;
import dev.reprise.bench.support.Requests;
import dev.reprise.recovery.debug.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The times of each operation, for one size of job after another. */
final class Timings {
  private final int runs;
  private final Map<String, List<String>> rows = new LinkedHashMap<>();

  Timings(int runs) {
    this.runs = runs;
  }

  void repeat(String operation, Requests.Work work) throws Exception {
    measure(operation, runs, work);
  }

  /** For what is slow only the first time. */
  void once(String operation, Requests.Work work) throws Exception {
    measure(operation, 1, work);
  }

  private void measure(String operation, int times, Requests.Work work) throws Exception {
    List<Double> millis = new ArrayList<>();
    while (millis.size() < times) {
      millis.add(Requests.millisOf(work));
    }
    rows.computeIfAbsent(operation, name -> new ArrayList<>(List.of(name)))
        .add(new Samples(millis).summary(0));
  }

  String render(List<Integer> sizes) {
    List<String> header = new ArrayList<>(List.of("ms"));
    sizes.forEach(tasks -> header.add(Words.count(tasks, "task")));
    Table table = new Table(header);
    rows.values().forEach(table::add);
    return table.render();
  }
}

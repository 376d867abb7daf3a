package dev.reprise.bench.jobs;

import static dev.reprise.bench.cluster.Engine.REPRISE;
import static dev.reprise.bench.cluster.Engine.STOCK;
import static dev.reprise.bench.cluster.Engine.TEZ;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.bench.jobs.Results.Row;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResultsTest {
  @Test
  void ratiosDivideThePeersMedianTimeByThatOfReprise() {
    Results results = new Results(List.of(REPRISE, STOCK));
    List.of(4.0, 9.0, 3.0).forEach(time -> results.add(Row.time("tiny"), REPRISE, time));
    List.of(2.0, 3.0, 3.5).forEach(time -> results.add(Row.time("tiny"), STOCK, time));
    results.add(Row.count("reruns"), REPRISE, 0);
    results.add(Row.count("reruns"), STOCK, 4);

    assertThat(results.render())
        .isEqualTo(
            """
            | workload | reprise          | stock            | stock / reprise |
            | -------- | ---------------- | ---------------- | --------------- |
            | tiny     | 4.0 (3.0 to 9.0) | 3.0 (2.0 to 3.5) | 0.75x           |
            | reruns   | 0                | 4                | -               |
            """);
  }

  @Test
  void withoutRepriseThereAreNoRatios() {
    Results results = new Results(List.of(STOCK, TEZ));
    results.add(Row.time("tiny"), TEZ, 1);
    results.add(Row.time("tiny"), STOCK, 2);

    assertThat(results.render())
        .isEqualTo(
            """
            | workload | stock | tez |
            | -------- | ----- | --- |
            | tiny     | 2.0   | 1.0 |
            """);
  }
}

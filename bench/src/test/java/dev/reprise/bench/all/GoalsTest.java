package dev.reprise.bench.all;

import static dev.reprise.bench.cluster.Engine.REPRISE;
import static dev.reprise.bench.cluster.Engine.STOCK;
import static dev.reprise.bench.cluster.Engine.TEZ;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.bench.cluster.Engine;
import dev.reprise.bench.jobs.Comparison;
import dev.reprise.bench.jobs.Results;
import dev.reprise.bench.jobs.Results.Row;
import dev.reprise.bench.workload.Workload;
import java.util.List;
import org.junit.jupiter.api.Test;

class GoalsTest {
  private final Results cluster = new Results(List.of(Engine.values()));
  private final Results local = new Results(List.of(REPRISE, STOCK));

  @Test
  void teragenIsHeldAgainstTheFasterPeer() {
    cluster.add(Row.of(Workload.TERAGEN), REPRISE, 10);
    cluster.add(Row.of(Workload.TERAGEN), STOCK, 20);
    cluster.add(Row.of(Workload.TERAGEN), TEZ, 14);

    assertThat(table()).contains("| teragen | 10.0 | tez | 14.0 | 1.40x | 1.5x | no |");
  }

  @Test
  void aCrashThatAddsNoTimeMeetsItsGoalWithoutARatio() {
    List.of(-0.5, 0.1, 0.7)
        .forEach(added -> cluster.add(Comparison.TIME_ADDED_BY_CRASH, REPRISE, added));
    cluster.add(Comparison.TIME_ADDED_BY_CRASH, STOCK, 20);

    assertThat(table()).contains("| 0.1 (-0.5 to 0.7) | stock | 20.0 | - | 10x | yes |");
  }

  @Test
  void localFiguresSayNothingOfTheCluster() {
    local.add(Row.of(Workload.WORDCOUNT), REPRISE, 10);
    local.add(Row.of(Workload.WORDCOUNT), STOCK, 20);

    assertThat(table())
        .contains("| local wordcount | 10.0 | LocalJobRunner | 20.0 | 2.00x | 2x | yes |")
        .contains("| wordcount | - | tez | - | - | 2x | not measured |");
  }

  private String table() {
    return Goals.render(cluster, local).replaceAll(" +", " ");
  }
}

package dev.reprise.mapreduce.debug;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.proto.debug.Finding.Cause;
import dev.reprise.recovery.debug.JobDialect.Circumstances;
import dev.reprise.recovery.debug.JobDialect.Venue;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MapReduceDialectTest {
  @ParameterizedTest
  @CsvSource({
    "FEW_WORKERS, LOCAL, '', reprise.local.workers, queue",
    "FEW_WORKERS, CLUSTER, '', mapreduce.reduce.memory.mb, local",
    "STARVED, SESSION, '', mapreduce.job.priority, queue",
    "SLOW_NODE, CLUSTER, '', the node, speculative",
    "LOST_WORK, CLUSTER, it was preempted to make room for map, slowstart, queue",
    "LOST_WORK, CLUSTER, Container preempted by scheduler, queuename, slowstart"
  })
  void adviceNamesOnlyWhatCanHelp(
      Cause cause, Venue venue, String diagnostics, String named, String unnamed) {
    Circumstances speculatingReduce = new Circumstances(venue, "reduce", true, diagnostics);

    assertThat(new MapReduceDialect().advice(cause, speculatingReduce).orElseThrow())
        .contains(named)
        .doesNotContain(unnamed);
  }
}

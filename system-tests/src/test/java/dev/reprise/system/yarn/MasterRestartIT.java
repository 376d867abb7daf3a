package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** A master's death costs no work. */
class MasterRestartIT extends OnCluster {
  @Test
  void aCrashDuringTheMapsRerunsNothing() throws Exception {
    Probe job = probeAmidMaps();

    job.application.endMaster("KILL");

    job.awaitRestart("3 running attempts", "3 finished tasks");
    job.release();
    job.assertSucceededWithoutRerun(1);
  }

  @Test
  void aCrashDuringTheReducesRerunsNothing() throws Exception {
    Probe job = probe(4, 2).hold("reduce").submit();
    job.awaitPassages("reduce", 2);

    job.application.endMaster("KILL");

    job.awaitRestart("2 running attempts", "4 finished tasks");
    job.release();
    job.assertSucceededWithoutRerun(1);
  }

  @Test
  void mapOutputIsStillServedAfterACrashBetweenTheLastMapAndTheFirstReduce() throws Exception {
    // Reducers of another size need new containers, whose launch can be held.
    Probe job = probe(3, 2).hold("map").submit("-Dmapreduce.reduce.memory.mb=512");
    job.awaitPassages("map", 3);
    SteeredExecutor.holdLaunches();
    job.release();
    job.awaitFinishedMaps(3);
    int fetches = LoopbackShuffle.connections();

    job.application.endMaster("KILL");
    SteeredExecutor.releaseLaunches();

    job.awaitRestart("0 running attempts", "3 finished tasks");
    job.assertSucceededWithoutRerun(1);
    assertThat(LoopbackShuffle.connections()).isGreaterThanOrEqualTo(fetches + 2);
  }

  @Test
  void sigtermLeavesStagingJournalAndWorkersToTheNextMaster() throws Exception {
    Probe job = probeAmidMaps();
    List<Yarn.Container> workers = job.application.workers();
    List<String> staged = hdfs.names(job.application.staging());
    List<String> journal = hdfs.names(job.application.journal());
    SteeredExecutor.holdLaunches();

    job.application.endMaster("TERM");

    until("YARN has begun another attempt", () -> job.application.masterAttempts() == 2);
    assertThat(hdfs.names(job.application.staging())).contains("job.xml").isEqualTo(staged);
    assertThat(hdfs.names(job.application.journal())).isEqualTo(journal);
    assertThat(job.application.workers()).hasSize(3).hasSameElementsAs(workers);
    // These maps finish with no master to tell.
    job.release();
    SteeredExecutor.releaseLaunches();
    job.assertSucceededWithoutRerun(1);
  }
}

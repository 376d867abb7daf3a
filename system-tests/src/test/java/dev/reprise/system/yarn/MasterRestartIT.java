package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.mapreduce.TaskCounter;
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
  void withRecoverySwitchedOffEveryTaskRunsAgain() throws Exception {
    Probe job = probeAmidMaps("-Dyarn.app.mapreduce.am.job.recovery.enable=false");

    job.application.endMaster("KILL");

    job.client.awaitError("begins again");
    job.release();
    job.assertSucceeded();
    assertThat(job.tasksThatPassed("map")).containsExactly(0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5);
    assertThat(historyServer.masters(job.application)).hasSize(2).doesNotHaveDuplicates();
    assertThat(historyServer.maps(job.application))
        .isEqualTo("tasks: 6; attempts: 6 successful, 0 failed, 6 killed");
    assertThat(historyServer.counter(job.application, TaskCounter.MAP_INPUT_RECORDS)).isEqualTo(6);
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

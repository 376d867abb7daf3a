package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.signal;
import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.jupiter.api.Test;

/** When no master can finish the job, the client's verdict is the journal's. */
class LastMasterIT extends OnCluster {
  private static final String ONE_MASTER = "-Dmapreduce.am.max-attempts=1";

  @Test
  void anUnfinishedJobFailsWithItsHistoryWhenAttemptsRunOut() throws Exception {
    Probe job = probeAmidMaps(ONE_MASTER);

    job.application.endMaster("KILL");

    assertThat(job.client.expectExit(1).err())
        .contains("ended before the job did", job.application.history());
    job.application.assertEnded(FinalApplicationStatus.FAILED);
    assertThat(job.finishedMaps(job.application.history())).isEqualTo(3);
    assertThat(hdfs.names(job.output)).doesNotContain("_SUCCESS");
  }

  @Test
  void aCommittedJobSucceedsAlthoughYarnCallsItsApplicationFailed() throws Exception {
    // The client is frozen before there is a master, so that it hears nothing from one.
    SteeredExecutor.holdLaunches();
    Probe job = probe(1, 1).hold("map").submit(ONE_MASTER);
    signal("STOP", job.client.pid());
    SteeredExecutor.releaseLaunches();
    job.awaitPassages("map", 1);
    // The master can finish the job, but not tell YARN.
    yarn.stopResourceManager();
    job.release();
    until("the history is written", () -> hdfs.exists(job.application.history()));

    job.application.endMaster("KILL");
    yarn.restoreResourceManager();
    cluster.awaitIdle();
    signal("CONT", job.client.pid());

    job.assertRightOutput();
    job.application.assertEnded(FinalApplicationStatus.FAILED);
  }

  @Test
  void aJobWhoseJournalIsDeletedBetweenMastersFailsWithTheReason() throws Exception {
    Probe job = probeAmidMaps();
    SteeredExecutor.holdLaunches();
    job.application.endMaster("KILL");

    hdfs.delete(job.application.journal());
    SteeredExecutor.releaseLaunches();
    job.release();

    assertThat(job.client.expectExit(1).lastErrorLine())
        .contains("FAILED", job.application.journal() + " is gone");
    job.application.assertEnded(FinalApplicationStatus.FAILED);
    assertThat(hdfs.names(job.output)).doesNotContain("_SUCCESS");
  }
}

package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.jupiter.api.Test;

/** A job that is killed or fails says why, and commits nothing. */
class AbortedJobsIT extends OnCluster {
  @Test
  void mapredJobKillAbortsTheOutput() throws Exception {
    Probe job = probeWithOpenOutput();

    Launched kill = clients.mapredJob("-kill", job.application.jobId());

    assertKilled(job, kill);
  }

  @Test
  void aKillWhileTheMasterIsDownIsCarriedOutByTheNext() throws Exception {
    Probe job = probeWithOpenOutput();
    SteeredExecutor.holdLaunches();
    job.application.endMaster("KILL");

    Launched kill = clients.mapredJob("-kill", job.application.jobId());
    until("it waits", () -> !kill.isAlive() || kill.err().contains("Waiting for a master"));
    SteeredExecutor.releaseLaunches();

    assertKilled(job, kill);
    assertThat(job.application.masterAttempts()).isEqualTo(2);
  }

  @Test
  void aKillThatNoMasterTakesFallsToYarnWithAWarning() throws Exception {
    Probe job = probeWithOpenOutput();
    SteeredExecutor.holdLaunches();
    job.application.endMaster("KILL");

    Launched kill =
        clients.mapredJob(
            "-Dyarn.app.mapreduce.am.hard-kill-timeout-ms=1000", "-kill", job.application.jobId());

    assertThat(kill.expectExit(0).err()).contains("its unfinished output is not removed");
    assertThat(job.client.expectExit(1).lastErrorLine()).contains("KILLED", "killed by");
    SteeredExecutor.releaseLaunches();
    job.application.assertEnded(FinalApplicationStatus.KILLED);
    assertThat(hdfs.names(job.output)).containsExactly("_temporary");
  }

  @Test
  void aFailingMapperEndsTheClientWithItsException() throws Exception {
    Probe job = probe(1, 1);
    job.gates.breakAt("map");

    job.submit("-Dmapreduce.map.maxattempts=2");

    job.assertAborted(FinalApplicationStatus.FAILED);
    assertThat(job.client.lastErrorLine())
        .contains(
            "java.io.IOException: could not pass map",
            "java.lang.IllegalStateException: broken on purpose");
    assertThat(job.tasksThatPassed("map")).containsExactly(0, 0);
  }

  private Probe probeWithOpenOutput() throws Exception {
    Probe job = probe(1, 1).hold("reduce").submit();
    job.awaitPassages("reduce", 1);
    assertThat(hdfs.names(job.output)).containsExactly("_temporary");
    return job;
  }

  private static void assertKilled(Probe job, Launched kill) throws Exception {
    assertThat(kill.expectExit(0).out()).contains("Killed job " + job.application.jobId());
    job.assertAborted(FinalApplicationStatus.KILLED);
    assertThat(job.client.lastErrorLine())
        .endsWith("KILLED: killed by " + System.getProperty("user.name"));
  }
}

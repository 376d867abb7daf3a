package dev.reprise.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.jupiter.api.Test;

/** An unmodified {@code mapred job} reaches a master by token, within the job's ACLs. */
class SecureStockClientIT extends OnSecureCluster {
  private static final String MAY_VIEW = "-Dmapreduce.job.acl-view-job=" + COLLEAGUE;
  private static final String MAY_MODIFY = "-Dmapreduce.job.acl-modify-job=" + COLLEAGUE;

  @Test
  void theOwnerIsServedBeforeAndAfterAMasterRestart() throws Exception {
    Probe job = probeWithOpenOutput();
    assertSees(owner, job);
    assertCountsOneMap(job);

    job.application.endMaster("KILL");

    job.awaitRestart("1 running attempt", "1 finished task");
    assertSees(owner, job);
    assertCountsOneMap(job);
    assertKills(owner, OWNER, job);
  }

  @Test
  void theMasterRefusesAnotherUserWhomYarnLetsThrough() throws Exception {
    Probe job = probeWithOpenOutput("-Dmapreduce.job.queuename=open");

    assertRefused(colleague.stockMapredJob("-status", job.application.jobId()), "VIEW_JOB");
    assertRefused(colleague.stockMapredJob("-kill", job.application.jobId()), "VIEW_JOB");

    assertFinishesUndisturbed(job);
  }

  @Test
  void aUserWhoMayOnlyViewCannotKill() throws Exception {
    Probe job = probeWithOpenOutput(MAY_VIEW);
    String reducer = job.gates.passages("reduce").get(0).attempt();

    assertSees(colleague, job);
    assertRefused(colleague.stockMapredJob("-kill-task", reducer), "MODIFY_JOB");
    // Refused by the master, Hadoop's client turns to YARN.
    assertRefused(colleague.stockMapredJob("-kill", job.application.jobId()), "MODIFY_APP");

    assertFinishesUndisturbed(job);
  }

  @Test
  void aUserWhomBothAclsNameCanKill() throws Exception {
    Probe job = probeWithOpenOutput(MAY_VIEW, MAY_MODIFY);

    assertKills(colleague, COLLEAGUE, job);
  }

  private Probe probeWithOpenOutput(String... options) throws Exception {
    Probe job = probe(1, 1).hold("reduce").submit(options);
    job.awaitPassages("reduce", 1);
    return job;
  }

  /** Only a master knows the counters: for a job that it cannot ask, the client shows none. */
  private static void assertSees(Clients user, Probe job) throws Exception {
    assertThat(user.stockMapredJob("-status", job.application.jobId()).expectExit(0).out())
        .contains("Job state: RUNNING", "map() completion: 1.0", "Map input records=1");
  }

  private void assertCountsOneMap(Probe job) throws Exception {
    Launched counter =
        owner.stockMapredJob(
            "-counter",
            job.application.jobId(),
            JobCounter.class.getName(),
            JobCounter.TOTAL_LAUNCHED_MAPS);
    assertThat(counter.expectExit(0).out().strip()).isEqualTo("1");
  }

  /** Only a master aborts the output: a kill through YARN would leave it. */
  private static void assertKills(Clients user, String name, Probe job) throws Exception {
    // After its default of 10 s, which a busy machine can exceed, the client turns to YARN.
    user.stockMapredJob(
            "-Dyarn.app.mapreduce.am.hard-kill-timeout-ms=" + Launched.PATIENCE.toMillis(),
            "-kill",
            job.application.jobId())
        .expectExit(0);
    job.assertAborted(FinalApplicationStatus.KILLED);
    assertThat(job.client.lastErrorLine()).contains("killed by " + name);
  }

  private static void assertRefused(Launched call, String operation) throws Exception {
    assertThat(call.awaitExit()).isNotZero();
    assertThat(call.out() + call.err())
        .contains("User " + COLLEAGUE + " cannot perform operation " + operation);
  }

  private static void assertFinishesUndisturbed(Probe job) throws Exception {
    job.release();
    job.assertSucceeded();
    job.assertEachTaskRanOnce();
  }
}

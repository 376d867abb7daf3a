package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.RepriseCommand;
import dev.reprise.system.jobs.yarn.TalkativeMapper;
import org.junit.jupiter.api.Test;

/** A session fetches logs from the NodeManagers. */
class SessionLogsIT extends OnCluster {
  @Test
  void theNextMasterHasTheLogsOfWorkersThatEndedBeforeItBegan() throws Exception {
    RepriseCommand reprise = clients.reprise();
    String target =
        reprise.run(0, "session", "start", "--min-workers", 0, "--worker-idle", "1s").out().strip();
    Application session = new Application(cluster, target.replace("application", "job"));
    Probe job =
        probe(2, 0)
            .submit(
                "-Dreprise.target=" + target,
                "-Dmapreduce.job.map.class=" + TalkativeMapper.class.getName());
    job.client.expectExit(0);
    until("the workers have been given back", () -> session.workers().isEmpty());

    session.endMaster("KILL");
    until("there is another master", () -> session.masters().size() == 1);

    String id = job.application.jobId();
    Launched logs = reprise.run(0, "logs", id, "--target", target);
    assertThat(job.gates.passages("map"))
        .hasSize(2)
        .allSatisfy(
            map ->
                assertThat(logs.out())
                    .containsOnlyOnce("\nstdout of " + map.attempt() + "\n")
                    .containsOnlyOnce("\nstderr of " + map.attempt() + "\n")
                    .containsOnlyOnce("syslog of " + map.attempt()));
    assertThat(logs.out()).doesNotContain("LogContents", "End of LogType");
    assertThat(
            reprise
                .run(0, "logs", id, "map.1.0", "--file=stdout", "--bytes=11", "--target", target)
                .out())
        .matches("==> stdout of map.1.0 on \\S+\nm_000001_0\n");
    assertThat(reprise.run(0, "logs", id, "map.1.0", "--worker", "--target", target).out())
        .contains("==> syslog of container_");
  }
}

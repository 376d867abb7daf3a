package dev.reprise.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.jobs.yarn.CountingMapper;
import dev.reprise.system.jobs.yarn.SigningNotifier;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** However a job ends, the history server and the job's notification URL hear of it. */
class JobEndIT extends OnCluster {
  private NotifiedServer notified;

  @BeforeEach
  void listen() throws IOException {
    notified = new NotifiedServer();
  }

  @AfterEach
  void stopListening() {
    notified.close();
  }

  @Test
  void aSuccessKeepsItsNameAndCountersAndHidesItsSecrets() throws Exception {
    String name = "año-2 - größe 日本";
    Probe job =
        probe(3, 2)
            .submit(
                "-conf",
                fileThatNames(name).toString(),
                "-Dprobe.password=hunter2",
                "-Dmapreduce.job.redacted-properties=probe.password",
                notified.option());

    job.assertSucceeded();

    assertEndIsKnown(job, "SUCCEEDED");
    Application ended = job.application;
    assertThat(historyServer.job(ended).get("name").asText()).isEqualTo(name);
    assertThat(historyServer.maps(ended))
        .isEqualTo("tasks: 3; attempts: 3 successful, 0 failed, 0 killed");
    assertThat(historyServer.reduces(ended))
        .isEqualTo("tasks: 2; attempts: 2 successful, 0 failed, 0 killed");
    assertThat(historyServer.masters(ended)).hasSize(1);
    assertThat(historyServer.counter(ended, TaskCounter.MAP_OUTPUT_RECORDS)).isEqualTo(150);
    assertThat(historyServer.counter(ended, JobCounter.TOTAL_LAUNCHED_REDUCES)).isEqualTo(2);
    assertThat(historyServer.settings(ended))
        .containsEntry("mapreduce.job.reduces", "2")
        .containsKey("probe.password")
        .doesNotContainValue("hunter2");
    assertThat(
            clients
                .stockMapredJob(historyServer.option(), "-history", "all", ended.jobId())
                .expectExit(0)
                .out())
        .contains("Status: SUCCEEDED", job.gates.passages("reduce").get(1).attempt());
  }

  @Test
  void aFailureKeepsItsAttemptsAndItsReason() throws Exception {
    Probe job = probe(2, 1);
    job.gates.breakAt("map-1");

    job.submit(
        "-Dmapreduce.map.maxattempts=2",
        "-Dmapreduce.job.running.map.limit=1",
        "-Dmapreduce.job.reduce.slowstart.completedmaps=1",
        notified.option());

    job.assertAborted(FinalApplicationStatus.FAILED);
    assertEndIsKnown(job, "FAILED");
    assertThat(historyServer.job(job.application).get("diagnostics").asText())
        .contains("could not pass map");
    assertThat(historyServer.maps(job.application))
        .isEqualTo("tasks: 2; attempts: 1 successful, 2 failed, 0 killed");
    assertThat(historyServer.reduces(job.application))
        .isEqualTo("tasks: 1; attempts: 0 successful, 0 failed, 0 killed");
  }

  @Test
  void aKillIsToldThroughANotifierFromTheJobsJar() throws Exception {
    Probe job =
        probe(1, 1)
            .hold("reduce")
            .submit(
                notified.option(),
                "-Dmapreduce.job.end-notification.custom-notifier-class="
                    + SigningNotifier.class.getName());
    job.awaitPassages("reduce", 1);

    clients.mapredJob("-kill", job.application.jobId()).expectExit(0);

    job.assertAborted(FinalApplicationStatus.KILLED);
    assertThat(notified.queries())
        .containsExactly(job.application.jobId() + "=KILLED" + SigningNotifier.SIGNATURE);
    assertThat(historyServer.job(job.application).get("state").asText()).isEqualTo("KILLED");
    assertThat(historyServer.maps(job.application))
        .isEqualTo("tasks: 1; attempts: 1 successful, 0 failed, 0 killed");
    assertThat(historyServer.reduces(job.application))
        .isEqualTo("tasks: 1; attempts: 0 successful, 0 failed, 1 killed");
  }

  @Test
  void tooManyCountersOfAllTasksTogetherFailTheJob() throws Exception {
    int limit = CountingMapper.COUNTERS * 3 / 2;

    Probe job =
        probe(2, 1)
            .submit(
                "-Dmapreduce.job.map.class=" + CountingMapper.class.getName(),
                "-Dmapreduce.job.counters.max=" + limit,
                notified.option());

    job.assertAborted(FinalApplicationStatus.FAILED);
    assertThat(job.client.lastErrorLine()).contains("more than " + limit + " counters");
    assertEndIsKnown(job, "FAILED");
  }

  private void assertEndIsKnown(Probe job, String state) throws IOException {
    assertThat(notified.queries()).containsExactly(job.application.jobId() + "=" + state);
    assertThat(historyServer.job(job.application).get("state").asText()).isEqualTo(state);
  }

  /** On a command line, the letters would depend on the locale. */
  private Path fileThatNames(String jobName) throws IOException {
    Configuration conf = new Configuration(false);
    conf.set("mapreduce.job.name", jobName);
    Path file = scratch.resolve("name.xml");
    try (OutputStream out = Files.newOutputStream(file)) {
      conf.writeXml(out);
    }
    return file;
  }
}

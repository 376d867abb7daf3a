package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.system.Launched;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobPriority;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The calls behind {@code mapred job}, from Hadoop's own client: this JVM has no Reprise. */
class StockClientIT extends OnCluster {
  private org.apache.hadoop.mapreduce.Cluster stock;

  @BeforeEach
  void connect() throws IOException {
    Configuration conf = cluster.installation().settings();
    conf.set("mapreduce.framework.name", "yarn");
    stock = new org.apache.hadoop.mapreduce.Cluster(conf);
  }

  @AfterEach
  void disconnect() throws IOException {
    stock.close();
  }

  @Test
  void aRunningJobIsListedInspectedAndGivenAnotherPriority() throws Exception {
    Probe probe =
        probe(2, 1)
            .hold("map-1")
            .submit("-Dyarn.app.mapreduce.am.job.client.port-range=21300-21320");
    probe.awaitPassages("map", 2);
    Job job = stock.getJob(JobID.forName(probe.application.jobId()));
    until("a map has ended", () -> job.getTaskCompletionEvents(0, 10).length > 0);
    List<TaskAttemptID> attempts = attemptsOf(probe);

    assertThat(yarn.application(probe.application.id()).getCurrentAppAttempt().getRpcPort())
        .isBetween(21300, 21320);
    assertThat(stock.getAllJobStatuses())
        .filteredOn(status -> !status.isJobComplete())
        .extracting(JobStatus::getJobID)
        .containsExactly(job.getJobID());
    assertThat(eventsOf(job)).containsExactly(attempts.get(0) + " SUCCEEDED");
    assertThat(job.getTaskReports(TaskType.MAP)[0].getSuccessfulTaskAttemptId())
        .isEqualTo(attempts.get(0));
    assertThat(
            clients
                .stockMapredJob("-list-attempt-ids", job.getJobID(), "MAP", "running")
                .expectExit(0)
                .out()
                .lines())
        .containsExactly(attempts.get(1).toString());

    job.setPriority(JobPriority.HIGH);

    until("the master shows the priority", () -> job.getPriority() == JobPriority.HIGH);
    probe.release();
    probe.assertSucceeded();
  }

  @Test
  void attemptsAreKilledAndFailedByEitherClient() throws Exception {
    Probe probe = probe(3, 1).hold("map", "reduce").submit();
    probe.awaitPassages("map", 3);
    Job job = stock.getJob(JobID.forName(probe.application.jobId()));
    List<TaskAttemptID> attempts = attemptsOf(probe);
    TaskAttemptID unknown = new TaskAttemptID(attempts.get(0).getTaskID(), 77);
    TaskAttemptID ofUnknownTask = TaskAttemptID.forName(unknown.toString().replace("_m_0", "_m_9"));

    for (TaskAttemptID absent : List.of(unknown, ofUnknownTask)) {
      assertThatThrownBy(() -> job.killTask(absent))
          .isInstanceOf(IOException.class)
          .hasMessageContaining(absent + " was not stopped");
    }
    job.killTask(attempts.get(0));
    job.failTask(attempts.get(1));
    Launched ownClient = clients.mapredJob("-kill-task", attempts.get(2));

    assertThat(ownClient.expectExit(0).out()).contains("Killed task " + attempts.get(2));
    assertThat(eventsOf(job))
        .containsExactly(
            attempts.get(0) + " KILLED", attempts.get(1) + " FAILED", attempts.get(2) + " KILLED");
    assertThat(job.getTaskDiagnostics(attempts.get(1)))
        .singleElement()
        .asString()
        .contains("failed by " + System.getProperty("user.name"));
    probe.release();
    probe.assertSucceeded();
    assertThat(historyServer.maps(probe.application))
        .isEqualTo("tasks: 3; attempts: 3 successful, 1 failed, 2 killed");
  }

  private static List<TaskAttemptID> attemptsOf(Probe probe) throws IOException {
    return probe.gates.passages("map").stream()
        .map(passage -> TaskAttemptID.forName(passage.attempt()))
        .toList();
  }

  private static List<String> eventsOf(Job job) throws IOException, InterruptedException {
    return Stream.of(job.getTaskCompletionEvents(0, 10))
        .map(event -> event.getTaskAttemptId() + " " + event.getStatus())
        .toList();
  }
}

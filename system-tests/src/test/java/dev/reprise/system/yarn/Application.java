package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.isRunning;
import static dev.reprise.system.Launched.signal;
import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.jobs.Gates;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;

/** A submitted job as the cluster sees it. */
record Application(Cluster cluster, String jobId) {
  private static final Pattern SUBMITTED = Pattern.compile("Running job: (job_\\d+_\\d+)\\R");

  /** Waits until the client has submitted its job. */
  static Application of(Cluster cluster, Launched client) throws IOException {
    until(
        "the job is submitted", () -> !client.isAlive() || SUBMITTED.matcher(client.err()).find());
    Matcher line = SUBMITTED.matcher(client.err());
    assertThat(line.find()).as("the job is submitted; its client said:%n%s", client.err()).isTrue();
    return new Application(cluster, line.group(1));
  }

  ApplicationId id() {
    return ApplicationId.fromString(jobId.replace("job", "application"));
  }

  String staging() {
    return Cluster.USER_AREA + "/.staging/" + jobId;
  }

  String journal() {
    return staging() + "/journal";
  }

  String history() {
    return Cluster.USER_AREA + "/.reprise/history/" + jobId + ".events";
  }

  List<Yarn.Container> masters() {
    return containers(true);
  }

  List<Yarn.Container> workers() {
    return containers(false);
  }

  Yarn.Container master() {
    List<Yarn.Container> masters = masters();
    assertThat(masters).hasSize(1);
    return masters.get(0);
  }

  /** The container of an attempt that is still held at its gate. */
  Yarn.Container workerOf(Gates.Passage passage) {
    return workers().stream()
        .filter(worker -> worker.pid() == passage.pid())
        .findFirst()
        .orElseThrow();
  }

  /** Signals the master, and waits for its death. */
  void endMaster(String signalName) throws IOException, InterruptedException {
    long pid = master().pid();
    signal(signalName, pid);
    until("the master is dead", () -> !isRunning(pid));
  }

  int masterAttempts() {
    return cluster.yarn().application(id()).getAppAttempts().size();
  }

  /** Waits for the end, and checks YARN's verdict and that nothing is left but the history. */
  void assertEnded(FinalApplicationStatus status) throws IOException {
    cluster.awaitIdle();
    assertThat(cluster.yarn().application(id()).getFinalApplicationStatus()).isEqualTo(status);
    assertThat(cluster.hdfs().exists(staging())).as("%s is left", staging()).isFalse();
  }

  private List<Yarn.Container> containers(boolean masters) {
    return cluster.yarn().containers().stream()
        .filter(
            container -> container.id().getApplicationAttemptId().getApplicationId().equals(id()))
        .filter(container -> container.isMaster() == masters)
        .toList();
  }
}

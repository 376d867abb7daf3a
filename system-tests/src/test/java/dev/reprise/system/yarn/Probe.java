package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reprise.system.Launched;
import dev.reprise.system.jobs.Gates;
import dev.reprise.system.jobs.ProbeJob;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;

/** One run of {@link ProbeJob} on the cluster. */
final class Probe {
  final Gates gates;
  final String output;
  private final Cluster cluster;
  private final Clients clients;
  private final int maps;
  private final int reduces;
  private final List<String> held = new ArrayList<>();
  Launched client;
  Application application;

  Probe(Cluster cluster, Clients clients, Gates gates, int maps, int reduces, String output) {
    this.cluster = cluster;
    this.clients = clients;
    this.gates = gates;
    this.maps = maps;
    this.reduces = reduces;
    this.output = output;
  }

  Probe hold(String... points) throws IOException {
    for (String point : points) {
      gates.hold(point);
      held.add(point);
    }
    return this;
  }

  /** Opens what {@link #hold} closed. */
  void release() throws IOException {
    while (!held.isEmpty()) {
      gates.release(held.remove(0));
    }
  }

  Probe submit(String... options) throws Exception {
    return start(options).awaitSubmitted();
  }

  /** Returns at once, so that several clients can start together. */
  Probe start(String... options) throws Exception {
    client =
        clients.job(
            ProbeJob.class,
            Stream.concat(Stream.of(options), Stream.of(gates.option(), maps, reduces, output))
                .toArray());
    return this;
  }

  Probe awaitSubmitted() throws IOException {
    application = Application.of(cluster, client);
    return this;
  }

  void awaitPassages(String point, int count) throws IOException {
    until(
        count + " attempts have reached " + point,
        () -> !client.isAlive() || gates.passages(point).size() >= count);
    assertThat(gates.passages(point)).as("the client said:%n%s", client.err()).hasSize(count);
  }

  /** Waits until the journal shows this many finished maps. */
  void awaitFinishedMaps(int count) {
    until(count + " maps have finished", () -> finishedMaps(application.staging()) == count);
  }

  int finishedMaps(String history) throws IOException, InterruptedException {
    return clients.reprise().replay(history).at("/0/stages/0/succeeded").asInt();
  }

  /** Waits for the client's line about a restart, and checks it. */
  void awaitRestart(String adopted, String kept) throws IOException {
    String start = "The master of " + application.jobId() + " restarted: ";
    until("the client tells of a restart", () -> !client.isAlive() || client.err().contains(start));
    assertThat(client.err()).contains(start + "it adopted " + adopted + " and kept " + kept);
  }

  /** The number of the task of each attempt that reached the point, in order. */
  List<Integer> tasksThatPassed(String point) throws IOException {
    return gates.passages(point).stream().map(Probe::taskOf).toList();
  }

  static int taskOf(Gates.Passage passage) {
    return TaskAttemptID.forName(passage.attempt()).getTaskID().getId();
  }

  /** The job as its history file shows it. */
  JsonNode replay() throws IOException, InterruptedException {
    return clients.reprise().replay(application.history()).get(0);
  }

  void assertRightOutput() throws IOException, InterruptedException {
    client.expectExit(0);
    assertThat(cluster.hdfs().output(output))
        .containsExactlyInAnyOrderElementsOf(ProbeJob.expectedLines(maps));
  }

  void assertSucceeded() throws IOException, InterruptedException {
    assertRightOutput();
    application.assertEnded(FinalApplicationStatus.SUCCEEDED);
  }

  /** The attempts' processes, in the order of their tasks. */
  List<Long> pids(String point) throws IOException {
    return gates.passages(point).stream().map(Gates.Passage::pid).toList();
  }

  /** By the attempts' own word. */
  void assertEachTaskRanOnce() throws IOException {
    assertThat(tasksThatPassed("map")).isEqualTo(IntStream.range(0, maps).boxed().toList());
    assertThat(tasksThatPassed("reduce")).isEqualTo(IntStream.range(0, reduces).boxed().toList());
  }

  void assertSucceededWithoutRerun(int masterRestarts) throws IOException, InterruptedException {
    assertSucceeded();
    assertEachTaskRanOnce();
    JsonNode job = replay();
    assertThat(job.get("state").asText()).isEqualTo("SUCCEEDED");
    assertThat(job.get("masterRestarts").asInt()).isEqualTo(masterRestarts);
    assertThat(job.get("attempts"))
        .hasToString(
            "{\"succeeded\":" + (maps + reduces) + ",\"failed\":0,\"killed\":0,\"running\":0}");
  }

  /** The job ended as FAILED or KILLED, and left nothing in its output folder. */
  void assertAborted(FinalApplicationStatus status) throws IOException, InterruptedException {
    client.expectExit(1);
    application.assertEnded(status);
    assertThat(replay().get("state").asText()).isEqualTo(status.name());
    assertThat(cluster.hdfs().names(output)).isEmpty();
  }
}

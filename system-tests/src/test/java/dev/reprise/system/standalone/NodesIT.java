package dev.reprise.system.standalone;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.jobs.Gates.Passage;
import dev.reprise.system.jobs.yarn.TalkativeMapper;
import dev.reprise.system.local.Folders;
import java.net.HttpURLConnection;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Nodes that come and go while a job runs. */
class NodesIT extends OnNodes {
  @Test
  void aNodeThatJoinsTakesWorkAndOutputOutlivesItsWorker() throws Exception {
    Launched master = master("--min-workers", 0, "--worker-idle", "500ms");
    Launched a = box.startNode("a", url, 1);
    gates.hold("map-0");
    gates.hold("map-1");
    Launched job =
        box.probe(
            url,
            "out",
            2,
            1,
            AFTER_ALL_MAPS,
            "-Dmapreduce.job.map.class=" + TalkativeMapper.class.getName());
    Passage first = box.awaitPassages(job, "map", 1).get(0);
    Launched b = box.startNode("b", url, 1);
    List<Passage> maps = box.awaitPassages(job, "map", 2);
    assertThat(box.workersOf("b"))
        .extracting(ProcessHandle::pid)
        .containsExactly(maps.get(1).pid());

    gates.release("map-0");
    job.awaitWhileAlive("the first worker is given back", () -> !Launched.isRunning(first.pid()));
    assertThat(mapOutputs("a")).hasSize(1);
    gates.release("map-1");

    job.expectExit(0);
    box.assertProbeSucceeded("out", 2);
    assertThat(gates.passages("map")).hasSize(2);
    assertThat(gates.passages("reduce"))
        .extracting(Passage::pid)
        .containsExactly(maps.get(1).pid());
    awaitNothingOfJobs("a");
    awaitNothingOfJobs("b");
    Object id = TaskAttemptID.forName(first.attempt()).getJobID();
    assertThat(box.reprise.run(0, "logs", id, "map.0.0", "--file", "stdout", "--target", url).out())
        .as("the log of a worker that is gone")
        .contains(first.attempt());

    shutDownSession();
    assertThat(a.expectExit(0).lastErrorLine()).startsWith("The session has ended");
    b.expectExit(0);
    master.expectExit(0);
    assertThat(box.workers()).isEmpty();
  }

  private void shutDownSession() throws Exception {
    String token = box.reprise.run(0, "token", "--target", url).out().strip();
    HttpURLConnection call = (HttpURLConnection) new URL(url + "/api/v1/shutdown").openConnection();
    call.setRequestMethod("POST");
    call.setRequestProperty("Authorization", "Bearer " + token);
    assertThat(call.getResponseCode()).isEqualTo(202);
  }

  @Test
  void aRestartedAgentKeepsItsWorkersAndCtrlCLeavesNone() throws Exception {
    master();
    Launched node = box.node("a", url, 2);
    gates.hold("map-1");
    gates.hold("map-2");
    Launched job = box.probe(url, "out", 3, 1, AFTER_ALL_MAPS);
    List<Passage> maps = box.awaitPassages(job, "map", 3);
    List<ProcessHandle> workers = box.workers();

    node.crash();
    ProcessHandle.of(maps.get(2).pid()).orElseThrow().destroyForcibly();
    node = box.node("a", url, 2);
    box.awaitPassages(job, "map", 4);
    assertThat(box.workers()).hasSize(2).containsAnyElementsOf(workers);
    gates.release("map-1");
    gates.release("map-2");
    job.expectExit(0);
    box.assertProbeSucceeded("out", 3);
    assertThat(gates.passages("map")).as("only the killed worker's map ran again").hasSize(4);

    Launched.signal("INT", node.pid());
    node.expectExit(130);
    assertThat(box.workers()).isEmpty();
    assertThat(Folders.names(box.folder.resolve("a"))).containsExactly("logs", "reprise-node.lock");
  }

  @Test
  void theMapsOfAKilledNodeRunAgainElsewhere() throws Exception {
    master();
    Launched job = killNodeWithTwoFinishedMaps();
    assertRunsAllAgain(job);
  }

  @Test
  @Tag("soak")
  void aNodeThatNeverComesToTheNextMasterIsLost() throws Exception {
    Launched master = master();
    Launched job = killNodeWithTwoFinishedMaps();
    master.crash();
    master();
    assertRunsAllAgain(job);
  }

  private Launched killNodeWithTwoFinishedMaps() throws Exception {
    Launched node = box.node("a", url, 1);
    gates.hold("map-2");
    Launched job = box.probe(url, "out", 3, 1, AFTER_ALL_MAPS);
    box.awaitPassages(job, "map", 3);
    assertThat(mapOutputs("a")).hasSize(2);
    node.close();
    until("its worker is dead", () -> box.workersOf("a").isEmpty());
    box.startNode("b", url, 1);
    return job;
  }

  private void assertRunsAllAgain(Launched job) throws Exception {
    gates.release("map-2");
    job.expectExit(0);
    box.assertProbeSucceeded("out", 3);
    assertThat(gates.passages("map")).hasSize(6);
    assertThat(box.reprise.events(box.folder.resolve("session/journal"), "taskReopened"))
        .hasSize(2)
        .allSatisfy(event -> assertThat(event.get("reason").asText()).endsWith("was lost"));
  }

  @Test
  void refusesWhatCannotWork() throws Exception {
    assertThat(box.reprise.run(2, "worker", "--master", url, "--slots", 0).err())
        .contains("--slots must be from 1");
    assertThat(
            box.reprise.run(1, "worker", "--master", url, "--master-timeout", "1s").lastErrorLine())
        .contains("no master answers at " + url);
    Path mine =
        Files.writeString(
            Files.createDirectories(box.folder.resolve("mine/data")).resolve("notes"), "");
    assertThat(box.startNode("mine", url, 1).expectExit(1).err()).contains("holds other files");
    assertThat(mine).exists();
  }

  @Test
  void aNodeEndsWithItsWorkersWhenNoMasterComesBack() throws Exception {
    Launched master = master();
    Launched node = box.node("a", url, 1, "--master-timeout", "2s");
    assertThat(box.startNode("a", url, 1).expectExit(1).err()).contains("another node is using");
    until("it has the session's minimum", () -> box.workers().size() == 1);

    master.crash();

    assertThat(node.expectExit(1).lastErrorLine()).contains("has had no master for 2 s");
    assertThat(box.workers()).isEmpty();
  }
}

package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.signal;
import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A job outlives the loss of a part of the cluster, and repeats only what was lost with it. */
class ClusterFaultsIT extends OnCluster {
  @Test
  void aKilledWorkerCostsOnlyItsRunningAttempt() throws Exception {
    Probe job = probeAmidMaps();

    signal("KILL", job.gates.passages("map").get(4).pid());

    job.awaitPassages("map", 7);
    job.release();
    job.assertSucceeded();
    assertThat(job.tasksThatPassed("map")).containsExactly(0, 1, 2, 3, 4, 4, 5);
    assertThat(job.tasksThatPassed("reduce")).containsExactly(0, 1);
    assertThat(job.replay().at("/attempts/failed").asInt()).isEqualTo(1);
  }

  @Test
  void aLostNodeCostsOnlyTheMapsThatRanOnIt() throws Exception {
    // Each worker finishes one map and is held in another, so no reducer has fetched anything.
    Probe job = probe(6, 2).hold("map-3", "map-4", "map-5");
    job.gates.hold("map");
    job.submit().awaitPassages("map", 3);
    job.gates.release("map");
    job.awaitPassages("map", 6);
    String spared = job.application.master().node();
    List<Yarn.Container> doomed =
        job.application.workers().stream().filter(worker -> !worker.node().equals(spared)).toList();
    List<Integer> expected = new ArrayList<>(job.tasksThatPassed("map"));
    job.gates.passages("map").stream()
        .filter(passage -> doomed.stream().anyMatch(worker -> worker.pid() == passage.pid()))
        .forEach(passage -> expected.add(Probe.taskOf(passage)));

    yarn.loseNode(doomed.get(0).node());

    job.release();
    job.assertSucceeded();
    assertThat(job.tasksThatPassed("map"))
        .hasSize(10)
        .containsExactlyInAnyOrderElementsOf(expected);
    assertThat(job.tasksThatPassed("reduce")).containsExactly(0, 1);
  }

  /** As after {@code kill -9} of a NodeManager, until YARN notices ten minutes later. */
  @Test
  void mapOutputThatItsNodeDoesNotServeIsMadeAgain() throws Exception {
    Probe job = probe(3, 1).hold("map").submit();
    job.awaitPassages("map", 3);

    LoopbackShuffle.setAnswering(false);
    try {
      job.release();
      until("a map runs again", () -> job.gates.passages("map").size() > 3);
    } finally {
      LoopbackShuffle.setAnswering(true);
    }

    job.assertSucceeded();
    assertThat(job.tasksThatPassed("reduce")).containsExactly(0);
    assertThat(job.tasksThatPassed("map")).contains(0, 1, 2).hasSizeGreaterThan(3);
  }

  @Test
  void theJournalGoesOnInANewSegmentWhenADataNodeIsLost() throws Exception {
    Probe job = probeAmidMaps();

    // With no fourth node to take its place, HDFS fails the journal's stream.
    hdfs.loseDataNode();

    until(
        "the journal has a second segment",
        () -> hdfs.exists(job.application.journal() + "/00000002.segment"));
    job.release();
    job.assertSucceededWithoutRerun(0);
    assertThat(job.application.masterAttempts()).isEqualTo(1);
  }

  @Test
  void requestsOutliveARestartOfTheResourceManager() throws Exception {
    yarn.loseNode(yarn.nodeNames().get(1));
    Probe job = probe(3, 2).hold("map").submit();
    job.awaitPassages("map", 1);
    until("two maps wait for room", () -> yarn.hasOutstandingRequests(job.application.id()));

    yarn.stopResourceManager();
    yarn.restoreResourceManager();
    yarn.restoreNodes();

    job.awaitPassages("map", 3);
    job.release();
    job.assertSucceededWithoutRerun(0);
  }
}

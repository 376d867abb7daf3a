package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.jobs.yarn.BadNodeMapper;
import dev.reprise.system.jobs.yarn.PinnedInputFormat;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Workers go where the job wants them, and leave where it or YARN does not. */
class PlacementIT extends OnCluster {
  @Test
  void mapsRunWhereTheirInputIs() throws Exception {
    List<String> nodes = Stream.of(1, 0, 0, 1).map(yarn.nodeNames()::get).toList();
    Probe job =
        probe(4, 1)
            .hold("map")
            .submit(
                "-Dmapreduce.job.inputformat.class=" + PinnedInputFormat.class.getName(),
                "-D" + PinnedInputFormat.NODES + "=" + String.join(",", nodes),
                "-Dmapreduce.map.memory.mb=512",
                "-Dmapreduce.reduce.memory.mb=512");

    job.awaitPassages("map", 4);

    assertThat(job.gates.passages("map"))
        .extracting(passage -> job.application.workerOf(passage).node())
        .isEqualTo(nodes);
    job.release();
    job.assertSucceeded();
    assertThat(job.client.err()).contains("Data-local map tasks=4");
  }

  @Test
  void aNodeOnWhichTasksFailGetsNoMore() throws Exception {
    String bad = yarn.nodeNames().get(0);
    Probe job =
        probe(8, 1)
            .hold("map")
            .submit(
                "-Dmapreduce.job.map.class=" + BadNodeMapper.class.getName(),
                "-D" + BadNodeMapper.NODE + "=" + bad,
                "-Dmapreduce.job.maxtaskfailures.per.tracker=1",
                "-Dyarn.app.mapreduce.am.job.node-blacklisting.ignore-threshold-node-percent=60");
    job.awaitPassages("map", 3);
    long doomed =
        job.application.workers().stream().filter(worker -> worker.node().equals(bad)).count();
    job.gates.hold("reduce");

    job.release();

    job.awaitPassages("reduce", 1);
    until(
        "the bad node has no worker",
        () -> job.application.workers().stream().noneMatch(worker -> worker.node().equals(bad)));
    job.gates.release("reduce");
    job.assertSucceeded();
    assertThat(job.replay().at("/attempts/failed").asLong()).isPositive().isEqualTo(doomed);
  }

  @Test
  void aWorkerThatYarnWantsBackLeavesAfterItsAttempt() throws Exception {
    Probe job =
        probe(2, 1)
            .hold("map-0")
            .submit(
                "-Dmapreduce.job.running.map.limit=1",
                "-Dmapreduce.job.reduce.slowstart.completedmaps=1");
    job.gates.hold("map-1");
    job.awaitPassages("map", 1);
    Yarn.Container wanted = job.application.workerOf(job.gates.passages("map").get(0));

    yarn.askBack(wanted.id());

    until(
        "the master has heard",
        () ->
            clients
                .reprise()
                .events(job.application.staging(), "workerRetired")
                .toString()
                .contains("wanted back"));
    job.release();
    job.awaitPassages("map", 2);
    until("the worker has left", () -> !Launched.isRunning(wanted.pid()));
    job.gates.release("map-1");
    job.assertSucceededWithoutRerun(0);
  }

  @Test
  void sizesMayBeGivenAsResourceTypes() throws Exception {
    Probe job =
        probe(1, 1)
            .hold("map", "reduce")
            .submit(
                "-Dmapreduce.map.resource.memory-mb=512", "-Dmapreduce.reduce.resource.memory=2Gi");

    job.awaitPassages("map", 1);
    assertThat(job.application.workerOf(job.gates.passages("map").get(0)).memoryMb())
        .isEqualTo(512);
    job.gates.release("map");
    job.awaitPassages("reduce", 1);
    assertThat(job.application.workerOf(job.gates.passages("reduce").get(0)).memoryMb())
        .isEqualTo(2048);
    job.gates.release("reduce");
    job.assertSucceeded();
  }

  @ParameterizedTest
  @ValueSource(strings = {"map", "reduce"})
  void aLabelThatTheQueueLacksFailsTheJobUnderItsFirstMaster(String stage) throws Exception {
    Probe job = probe(1, 1).submit("-Dmapreduce." + stage + ".node-label-expression=gpu");

    assertThat(job.client.expectExit(1).lastErrorLine()).contains("-" + stage, "node label 'gpu'");
    job.application.assertEnded(FinalApplicationStatus.FAILED);
    assertThat(job.application.masterAttempts()).isEqualTo(1);
  }
}

package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.jobs.Gates;
import dev.reprise.system.jobs.ProbeJob;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.junit.jupiter.api.Test;

/** A straggler is overtaken by a twin on another node, and leaves no trace in the output. */
class SpeculationIT extends OnCluster {
  private static final String SPECULATES = "-D" + ProbeJob.SPECULATES + "=true";

  @Test
  void aStalledMapIsOvertaken() throws Exception {
    Probe job =
        probe(4, 1)
            .hold("map-0")
            .submit(
                SPECULATES,
                // A waiting reducer could take the only room on the other node.
                "-Dmapreduce.job.reduce.slowstart.completedmaps=1",
                "-Dyarn.app.mapreduce.am.job.speculator.class=com.example.Guess");

    letTwinOvertake(job, "map");

    assertThat(job.client.err()).containsPattern("WARN.*com.example.Guess");
  }

  @Test
  void aStalledReducerThatHasOpenedItsOutputIsOvertaken() throws Exception {
    Probe job = probe(1, 2).hold("reduce-0").submit(SPECULATES);

    letTwinOvertake(job, "reduce");

    assertThat(hdfs.names(job.output)).containsExactly("_SUCCESS", "part-r-00000", "part-r-00001");
  }

  private void letTwinOvertake(Probe job, String stage) throws Exception {
    until(
        "the first task has a twin",
        () -> !job.client.isAlive() || ofFirstTask(job, stage).size() > 1);
    assertThat(ofFirstTask(job, stage)).as("the client said:%n%s", job.client.err()).hasSize(2);
    Gates.Passage straggler = ofFirstTask(job, stage).get(0);
    Gates.Passage twin = ofFirstTask(job, stage).get(1);
    assertThat(job.application.workerOf(twin).node())
        .isNotEqualTo(job.application.workerOf(straggler).node());

    job.gates.hold(straggler.attempt());
    job.release();

    job.assertSucceeded();
    assertThat(job.application.masterAttempts()).isEqualTo(1);
    assertThat(
            historyServer.attemptStates(
                job.application, TaskAttemptID.forName(twin.attempt()).getTaskID()))
        .isEqualTo(Map.of(straggler.attempt(), "KILLED", twin.attempt(), "SUCCEEDED"));
  }

  private static List<Gates.Passage> ofFirstTask(Probe job, String stage) throws IOException {
    return job.gates.passages(stage).stream()
        .filter(passage -> Probe.taskOf(passage) == 0)
        .toList();
  }
}

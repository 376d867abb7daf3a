package dev.reprise.system.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import org.junit.jupiter.api.Test;

/** Map output that is gone before a reducer reads it is made again. */
class LostMapOutputIT extends InSandbox {
  @Test
  void onlyTheLostMapIsRunAgain() throws Exception {
    runLosingFirstMapOutput(1);

    assertThat(Attempts.of(box.job())).isEqualTo(new Attempts(5, 0, 0));
  }

  @Test
  void reducersThatHoldEveryWorkerMakeRoomAndAreNotBlamed() throws Exception {
    Launched run = runLosingFirstMapOutput(2);

    assertThat(run.err()).contains("is waiting for a worker for map");
    assertThat(box.reasons("attemptKilled"))
        .containsExactly("it was preempted to make room for map");
    assertThat(Attempts.of(box.job())).isEqualTo(new Attempts(6, 0, 1));
  }

  private Launched runLosingFirstMapOutput(int reduces) throws Exception {
    gates.hold("map-1");
    gates.hold("map-2");
    Launched run = box.probe(3, reduces, "-Dmapreduce.job.reduce.slowstart.completedmaps=1");
    box.awaitPassages(run, "map", 3);

    Folders.delete(box.mapOutputs().get(0).getParent());
    gates.release("map-1");
    gates.release("map-2");
    run.expectExit(0);

    box.assertProbeSucceeded(3);
    assertThat(gates.passages("map"))
        .extracting(passage -> passage.attempt().replaceFirst(".*_m_", ""))
        .containsExactly("000000_0", "000000_1", "000001_0", "000002_0");
    return run;
  }
}

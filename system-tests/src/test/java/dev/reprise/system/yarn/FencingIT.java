package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.isRunning;
import static dev.reprise.system.Launched.signal;
import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** A master that has been replaced can do no harm. */
class FencingIT extends OnCluster {
  @Test
  void aFrozenMasterThatWakesAfterItsSuccessorChangesNothingAndExits() throws Exception {
    // Small workers leave room for a second master beside the first.
    Probe job =
        probe(3, 2)
            .hold("map")
            .submit("-Dmapreduce.map.memory.mb=512", "-Dmapreduce.reduce.memory.mb=512");
    job.awaitPassages("map", 3);
    ProcessHandle frozen = ProcessHandle.of(job.application.master().pid()).orElseThrow();
    String journal = job.application.journal();
    try {
      SteeredExecutor.spare(frozen.pid());
      signal("STOP", frozen.pid());
      // The maps' results wait in its sockets, so it has something to append when it wakes.
      job.gates.hold("reduce");
      job.release();
      yarn.expireMaster(job.application.id());
      job.awaitPassages("reduce", 2);
      List<String> files = hdfs.names(journal);
      byte[] itsSegment = hdfs.read(journal + "/00000001.segment");
      assertThat(isRunning(frozen.pid())).as("the frozen master is still there").isTrue();

      signal("CONT", frozen.pid());

      until("the woken master has exited", () -> !isRunning(frozen.pid()));
      assertThat(hdfs.read(journal + "/00000001.segment")).isEqualTo(itsSegment);
      assertThat(hdfs.names(journal)).contains("00000002.segment").isEqualTo(files);
    } finally {
      frozen.destroyForcibly();
    }
    job.gates.release("reduce");
    job.assertSucceededWithoutRerun(1);
  }
}

package dev.reprise.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.standalone.Standalone;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** A standalone master whose folder is on the cluster's HDFS. It makes no use of YARN. */
class MasterOnHdfsIT extends OnCluster {
  @Test
  void aLiveMasterIsNotFencedAndADeadOnesJobGoesOn() throws Exception {
    try (Standalone box = new Standalone(scratch.resolve("box"))) {
      String folder = "--dir=" + hdfs.uri() + home;
      int port = Standalone.freePort();
      String url = "http://127.0.0.1:" + port;
      Launched first = master(box, folder, port);
      box.node("node", url, 1);
      box.gates.hold("map");
      Launched job = box.probe(url, "out", 1, 1);
      box.awaitPassages(job, "map", 1);

      assertThat(box.reprise.run(1, "master", folder, "--port=0").lastErrorLine())
          .contains("is still alive", url);
      assertThat(hdfs.names(home + "/journal")).doesNotContain("00000002.segment");

      first.crash();
      master(box, folder, port);
      box.gates.release("map");

      job.expectExit(0);
      box.assertProbeSucceeded("out", 1);
      assertThat(box.gates.passages("map")).hasSize(1);
      assertThat(hdfs.names(home + "/history")).singleElement().asString().endsWith(".events");
    }
  }

  private static Launched master(Standalone box, String folder, int port) throws IOException {
    Launched master = box.start("master", folder, "--port=" + port);
    master.awaitWhileAlive("the master answers", () -> !master.out().isEmpty());
    return master;
  }
}

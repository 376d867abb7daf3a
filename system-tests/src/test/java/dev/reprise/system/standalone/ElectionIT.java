package dev.reprise.system.standalone;

import static dev.reprise.system.Launched.signal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ElectionIT {
  private static final String LEADING = "Leading, in epoch";
  private static final String STANDING_BY = "Standing by";

  private Standalone box;
  private ZooKeeper zooKeeper;
  private List<String> urls;

  @BeforeEach
  void open(@TempDir Path folder) throws Exception {
    box = new Standalone(folder);
    zooKeeper = new ZooKeeper(box.folder.resolve("zookeeper"));
    urls =
        List.of(
            "http://127.0.0.1:" + Standalone.freePort(),
            "http://127.0.0.1:" + Standalone.freePort());
  }

  @AfterEach
  void close() throws IOException {
    box.close();
    zooKeeper.close();
  }

  private Launched master(int index) throws IOException {
    Launched master =
        box.start(
            "master",
            "--dir=session",
            "--port=" + URI.create(urls.get(index)).getPort(),
            "--zookeeper=" + zooKeeper.connectString(),
            "--zookeeper-timeout=3s");
    awaitTimes(1, STANDING_BY, master);
    return master;
  }

  private static long times(String line, Launched master) throws IOException {
    return master.err().lines().filter(said -> said.startsWith(line)).count();
  }

  private static void awaitTimes(long count, String line, Launched master) {
    master.awaitWhileAlive("it says: " + line, () -> times(line, master) >= count);
  }

  @Test
  void jobsOutliveAKilledLeaderAFrozenOneAndAnOutageOfZooKeeper() throws Exception {
    String all = String.join(",", urls);
    Launched first = master(0);
    awaitTimes(1, LEADING, first);
    Launched second = master(1);
    Launched node = box.node("node", all, 2);
    box.gates.hold("map");
    Launched one = box.probe(all, "one", 1, 1);
    Launched other = box.probe(all, "other", 1, 1);
    box.awaitPassages(one, "map", 2);
    assertThat(box.reprise.run(1, "master", "--dir=session", "--port=0").lastErrorLine())
        .contains("is still alive");

    first.crash();
    awaitTimes(1, LEADING, second);
    Launched third = master(0);

    long stoodBy = times(STANDING_BY, second);
    signal("STOP", second.pid());
    awaitTimes(1, LEADING, third);
    signal("CONT", second.pid());
    awaitTimes(stoodBy + 1, STANDING_BY, second);

    stoodBy = times(STANDING_BY, third);
    zooKeeper.close();
    awaitTimes(stoodBy + 1, STANDING_BY, third);
    assertThat(third.err()).contains("No longer leading");
    zooKeeper.start();

    box.gates.release("map");
    one.expectExit(0);
    other.expectExit(0);
    box.assertProbeSucceeded("one", 1);
    box.assertProbeSucceeded("other", 1);
    assertThat(box.gates.passages("map")).hasSize(2);
    assertThat(box.gates.passages("reduce")).hasSize(2);
    assertThat(second.out().lines()).containsExactly(urls.get(1));

    shutDown(all);
    for (Launched master : List.of(second, third)) {
      assertThat(master.expectExit(0).lastErrorLine()).startsWith("The session has ended, because");
    }
    node.expectExit(0);
  }

  private void shutDown(String target) throws Exception {
    String token = box.reprise.run(0, "token", "--target", target).out().strip();
    int accepted = 0;
    for (int index = 0; accepted == 0 && index < urls.size(); index++) {
      HttpURLConnection call =
          (HttpURLConnection)
              URI.create(urls.get(index) + "/api/v1/shutdown").toURL().openConnection();
      call.setRequestMethod("POST");
      call.setRequestProperty("Authorization", "Bearer " + token);
      assertThat(call.getResponseCode()).isIn(202, 503);
      accepted += call.getResponseCode() == 202 ? 1 : 0;
    }
    assertThat(accepted).isOne();
  }

  @Test
  void aZooKeeperThatCannotBeReachedIsNamed() throws Exception {
    zooKeeper.close();

    Launched master =
        box.reprise.run(
            1,
            "master",
            "--dir=session",
            "--zookeeper=" + zooKeeper.connectString(),
            "--zookeeper-timeout=1s");

    assertThat(master.lastErrorLine())
        .contains("cannot use ZooKeeper at " + zooKeeper.connectString());
    assertThat(master.out()).isEmpty();
  }
}

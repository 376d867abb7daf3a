package dev.reprise.bench.failover;

import dev.reprise.bench.cluster.Child;
import dev.reprise.bench.cluster.Children;
import dev.reprise.bench.cluster.RepriseCalls;
import dev.reprise.bench.support.Project;
import dev.reprise.engine.client.SessionClient;
import dev.reprise.engine.local.ThisJava;
import dev.reprise.engine.rest.SessionKeys;
import dev.reprise.engine.rest.UrlAccess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A ZooKeeper server, masters and a node, each a process of its own on loopback. */
final class ElectedSession implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final String LOOPBACK = "127.0.0.1";
  private static final Pattern STANDING_BY = Pattern.compile("Standing by");
  private static final Pattern WON = Pattern.compile("Won the election at (\\S+)\\R");

  private final Project project = Project.current();
  private final Path work;
  private final Children children;
  private final RepriseCalls reprise;
  private final String timeout;
  private final int zooKeeperPort = freePort();
  private final List<Integer> ports = List.of(freePort(), freePort());
  private int masters;

  ElectedSession(Path work, int timeoutSeconds) throws IOException {
    this.work = work;
    this.timeout = timeoutSeconds + "s";
    children = new Children(work, PATIENCE);
    reprise = new RepriseCalls(work, children);
  }

  void startZooKeeper() throws IOException, InterruptedException {
    // Also builds the distribution, if that is stale.
    reprise.start("build", "--version").await();
    Path settings =
        Files.write(
            work.resolve("zoo.cfg"),
            List.of(
                "dataDir=" + work.resolve("zookeeper"),
                "clientPortAddress=" + LOOPBACK,
                "clientPort=" + zooKeeperPort,
                "tickTime=2000",
                "admin.enableServer=false"));
    children.start(
        "zookeeper",
        new ProcessBuilder(
            ThisJava.COMMAND,
            "-cp",
            project.hadoopJars() + "/*",
            "org.apache.zookeeper.server.ZooKeeperServerMain",
            settings.toString()));
  }

  /** Takes the port of the last master but one, and returns when it stands by. */
  Child startMaster() throws IOException, InterruptedException {
    int port = ports.get(masters++ % ports.size());
    Child master =
        reprise.start(
            "master-" + masters,
            "master",
            "--dir=" + work.resolve("session"),
            "--port=" + port,
            "--zookeeper=" + LOOPBACK + ":" + zooKeeperPort,
            "--zookeeper-timeout=" + timeout);
    master.awaitLine(STANDING_BY);
    return master;
  }

  void startNode(int slots) throws IOException {
    reprise.start(
        "node",
        "worker",
        "--master=" + urls(),
        "--slots=" + slots,
        "--dir=" + work.resolve("node"));
  }

  SessionClient client() throws IOException {
    return new SessionClient(
        new UrlAccess(urls(), null, new SessionKeys(work.resolve(".reprise/sessions"))));
  }

  static Instant awaitWin(Child master) throws IOException, InterruptedException {
    return Instant.parse(master.awaitLine(WON).group(1));
  }

  private String urls() {
    return ports.stream()
        .map(port -> "http://" + LOOPBACK + ":" + port)
        .collect(Collectors.joining(","));
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  @Override
  public void close() {
    children.stop();
  }
}

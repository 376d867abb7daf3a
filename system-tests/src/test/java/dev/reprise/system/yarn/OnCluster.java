package dev.reprise.system.yarn;

import dev.reprise.system.jobs.Gates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The base of tests on YARN. They share one cluster, and each leaves it whole and idle. */
abstract class OnCluster {
  static Cluster cluster;
  static Hdfs hdfs;
  static Yarn yarn;
  static HistoryServer historyServer;

  @RegisterExtension static final BeforeAllCallback SHARED_CLUSTER = OnCluster::startOnce;

  /** This test's own folder on HDFS. */
  final String home = "/tests/" + UUID.randomUUID();

  @TempDir Path scratch;
  Clients clients;

  private static void startOnce(ExtensionContext context) throws Exception {
    if (cluster == null) {
      cluster = Cluster.start();
      hdfs = cluster.hdfs();
      yarn = cluster.yarn();
      // JUnit closes them after the last test, in reverse order.
      ExtensionContext.Store store = context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL);
      store.put(Cluster.class, cluster);
      historyServer = new HistoryServer(cluster.installation().settings());
      store.put(HistoryServer.class, historyServer);
    }
  }

  @BeforeEach
  final void prepareClients() {
    clients = new Clients(cluster, scratch);
  }

  @AfterEach
  final void cleanUp() throws Exception {
    clients.close();
    resetCluster();
  }

  void resetCluster() throws Exception {
    cluster.reset();
  }

  /** A probe job that has not been submitted, so that its gates can be set. */
  final Probe probe(int maps, int reduces) throws IOException {
    Path gates = Files.createTempDirectory(scratch, "probe-");
    return new Probe(
        cluster, clients, new Gates(gates), maps, reduces, home + "/" + gates.getFileName());
  }

  /** Three maps have finished, and the three workers are each held in another. */
  final Probe probeAmidMaps(String... options) throws Exception {
    Probe job = probe(6, 2).hold("map-3", "map-4", "map-5").submit(options);
    job.awaitPassages("map", 6);
    return job;
  }
}

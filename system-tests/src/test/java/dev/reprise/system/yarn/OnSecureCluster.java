package dev.reprise.system.yarn;

import dev.reprise.system.jobs.Gates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * The base of tests on a cluster with Kerberos. Hadoop keeps its security settings in static
 * fields, so the tag gives these tests a JVM of their own.
 */
@Tag("secure")
abstract class OnSecureCluster {
  /** Containers run as the tests' user, and the shuffle serves only files of the job's user. */
  static final String OWNER = System.getProperty("user.name");

  static final String COLLEAGUE = "colleague";

  static Cluster cluster;
  static Realm realm;
  private static Map<String, String> ownersShell;
  private static Map<String, String> colleaguesShell;

  @RegisterExtension static final BeforeAllCallback SHARED_CLUSTER = OnSecureCluster::startOnce;

  /** This test's own folder on HDFS. */
  final String home = "/tests/" + UUID.randomUUID();

  @TempDir Path scratch;
  Clients owner;
  Clients colleague;
  Clients withoutTicket;

  private static void startOnce(ExtensionContext context) throws Exception {
    if (cluster != null) {
      return;
    }
    // JUnit closes both after the last test, the cluster first.
    ExtensionContext.Store store = context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL);
    PortableSecureIo.install();
    realm = new Realm();
    store.put(Realm.class, realm);
    ownersShell = realm.signIn(OWNER);
    colleaguesShell = realm.signIn(COLLEAGUE);
    realm.logInAsDaemon();
    cluster = Cluster.start("secure-cluster", realm.clusterSettings());
    store.put(Cluster.class, cluster);
    cluster.hdfs().share("/staging");
    cluster.hdfs().share("/tests");
  }

  @BeforeEach
  final void prepareClients() {
    owner = new Clients(cluster, scratch, ownersShell);
    colleague = new Clients(cluster, scratch, colleaguesShell);
    withoutTicket = new Clients(cluster, scratch, realm.withoutTicket());
  }

  @AfterEach
  final void cleanUp() throws Exception {
    owner.close();
    colleague.close();
    withoutTicket.close();
    cluster.reset();
  }

  /** A probe job of the owner's that has not been submitted, so that its gates can be set. */
  final Probe probe(int maps, int reduces) throws IOException {
    Path gates = Files.createTempDirectory(scratch, "probe-");
    return new Probe(
        cluster, owner, new Gates(gates), maps, reduces, home + "/" + gates.getFileName());
  }
}

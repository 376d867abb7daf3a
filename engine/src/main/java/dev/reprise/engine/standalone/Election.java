package dev.reprise.engine.standalone;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.engine.wire.Secrets;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.leader.LeaderLatchListener;
import org.apache.curator.framework.state.SessionConnectionStateErrorPolicy;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;
import org.slf4j.LoggerFactory;

/**
 * Chooses one of a session's masters through ZooKeeper. It only keeps them from fencing each other
 * in turn: the journal's fence is what makes a second leader harmless.
 *
 * <p>No other class needs Curator or ZooKeeper, which an embedder must add for this one.
 */
final class Election implements Closeable {
  private static final String ROOT = "/reprise";
  private static final int RETRY_MILLIS = 200;

  /** One try for the lead. Closing it hands the lead on at once. */
  final class Candidacy implements Closeable, LeaderLatchListener {
    /** Yields the time of the win. */
    final CompletableFuture<Instant> won = new CompletableFuture<>();

    final CompletableFuture<Void> lost = new CompletableFuture<>();
    private final LeaderLatch latch;

    private Candidacy(String name) {
      latch = new LeaderLatch(client, path + "/masters", name);
    }

    @Override
    public void isLeader() {
      won.complete(Instant.now());
    }

    @Override
    public void notLeader() {
      lost.complete(null);
    }

    @Override
    public void close() throws IOException {
      latch.close();
    }
  }

  private final CuratorFramework client;
  private final String servers;
  private final String path;
  private final int versionAtStart;

  /**
   * Connects. Masters that have the same secret meet in the same node, which only they can change.
   *
   * @param timeout how long ZooKeeper waits for a silent leader
   */
  Election(String servers, Duration timeout, byte[] secret) throws IOException {
    this.servers = servers;
    path = ROOT + "/" + derive("node", secret);
    client =
        CuratorFrameworkFactory.builder()
            .connectString(servers)
            .sessionTimeoutMs((int) timeout.toMillis())
            .connectionTimeoutMs((int) timeout.toMillis())
            .retryPolicy(new RetryNTimes(2, RETRY_MILLIS))
            // A leader outlasts the restart of a server, as its ZooKeeper session does.
            .connectionStateErrorPolicy(new SessionConnectionStateErrorPolicy())
            // The servers' own list may hold names that this machine cannot reach.
            .ensembleTracker(false)
            .authorization("digest", ("reprise:" + derive("password", secret)).getBytes(UTF_8))
            .aclProvider(new OwnerOnly())
            .build();
    try {
      versionAtStart = call(() -> connect(timeout));
    } catch (IOException e) {
      client.close();
      throw e;
    }
  }

  private int connect(Duration patience) throws Exception {
    client.start();
    if (!client.blockUntilConnected((int) patience.toMillis(), TimeUnit.MILLISECONDS)) {
      throw new IOException("no server has answered in " + patience.toSeconds() + " s");
    }
    Stat node = new Stat();
    try {
      client.create().creatingParentsIfNeeded().storingStatIn(node).forPath(path, new byte[0]);
    } catch (KeeperException.NodeExistsException e) {
      client.getData().storingStatIn(node).forPath(path);
    }
    return node.getVersion();
  }

  /** Returns at once, also while ZooKeeper is out of reach. */
  Candidacy stand(String name) throws IOException {
    Candidacy candidacy = new Candidacy(name);
    candidacy.latch.addListener(candidacy);
    return call(
        () -> {
          candidacy.latch.start();
          return candidacy;
        });
  }

  /** Tells the present standbys that there is nothing to take over. */
  void announceEnd(String reason) {
    try {
      call(() -> client.setData().forPath(path, reason.getBytes(UTF_8)));
    } catch (IOException e) {
      LoggerFactory.getLogger(Election.class)
          .warn("A standby may take the ended session over: {}", e.getMessage());
    }
  }

  /** Why a leader has ended the session since this master started, or the empty string. */
  String endedBecause() throws IOException {
    Stat node = new Stat();
    byte[] reason = call(() -> client.getData().storingStatIn(node).forPath(path));
    return node.getVersion() == versionAtStart || reason == null ? "" : new String(reason, UTF_8);
  }

  private <T> T call(Callable<T> request) throws IOException {
    try {
      return request.call();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    } catch (Exception e) {
      throw new IOException("cannot use ZooKeeper at " + servers + ": " + e.getMessage(), e);
    }
  }

  /** ZooKeeper learns nothing that would let it into the session. */
  private static String derive(String purpose, byte[] secret) {
    return HexFormat.of().formatHex(Secrets.derive(secret, "zookeeper " + purpose), 0, 16);
  }

  @Override
  public void close() {
    client.close();
  }

  private static final class OwnerOnly implements ACLProvider {
    @Override
    public List<ACL> getDefaultAcl() {
      return ZooDefs.Ids.CREATOR_ALL_ACL;
    }

    @Override
    public List<ACL> getAclForPath(String node) {
      return node.equals(ROOT) ? ZooDefs.Ids.OPEN_ACL_UNSAFE : getDefaultAcl();
    }
  }
}

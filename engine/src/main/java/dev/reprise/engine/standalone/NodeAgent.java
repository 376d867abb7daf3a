package dev.reprise.engine.standalone;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.Services;
import dev.reprise.engine.TaskRunner;
import dev.reprise.engine.blob.NodeFiles;
import dev.reprise.engine.rest.UrlAccess;
import dev.reprise.engine.wire.Secrets;
import dev.reprise.engine.worker.Dialler;
import dev.reprise.engine.worker.WorkerFiles;
import dev.reprise.proto.NodeReport;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The process that lends a machine to a standalone session. It starts the node's parts in order,
 * and takes the workers and their data with it when it is closed. If it is killed, they wait for
 * the next agent in the same folder.
 */
public final class NodeAgent implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NodeAgent.class);

  /** Enough for a master that is started with its nodes, and little for a wrong URL. */
  private static final Duration FIRST_CONTACT = Duration.ofSeconds(15);

  private static final long CONTACT_PAUSE_MILLIS = 100;
  private static final long TRIM_SECONDS = 30;

  private final UrlAccess session;
  private final NodeFolder folder;
  private final NodeSetting setting;
  private final Consumer<String> narrator;
  private final Services services = new Services();
  private final Services workerThread = new Services();
  private final ScheduledExecutorService thread = workerThread.thread("node");
  private final NodeLogs logs;
  private final NodeWorkers workers;
  private volatile @Nullable NodeLine line;
  private volatile boolean closed;

  /** The narrator is told, in a sentence each, when the node finds and loses a master. */
  public NodeAgent(
      UrlAccess session, NodeFolder folder, NodeSetting setting, Consumer<String> narrator) {
    this.session = session;
    this.folder = services.add(folder);
    this.setting = setting;
    this.narrator = narrator;
    services.onClose(folder::clear);
    logs = new NodeLogs(folder.logs(), setting.logBytes());
    workers = new NodeWorkers(folder, logs, thread, this::report);
  }

  private void report() {
    NodeLine present = line;
    if (present != null) {
      present.report();
    }
  }

  /**
   * Works until the session ends, and returns the reason for that.
   *
   * @throws IOException if the node is refused, or has been without a master for too long
   */
  public String run(NodeKind.Opener kinds) throws IOException, InterruptedException {
    onThread(workers::adopt);
    awaitFirstContact();
    NodeLine started = start(kinds);
    return Services.await(started.ended());
  }

  private void awaitFirstContact() throws IOException, InterruptedException {
    boolean isRestart = !workers.all().isEmpty();
    long deadline =
        System.nanoTime()
            + Math.min(
                setting.patience().toNanos(), isRestart ? Long.MAX_VALUE : FIRST_CONTACT.toNanos());
    for (boolean told = false; ; told = true) {
      try {
        warnIfOutOfReach(session.find());
        return;
      } catch (RefusedException e) {
        if (System.nanoTime() - deadline > 0) {
          throw e;
        }
        if (!told) {
          narrator.accept("Waiting for a master: " + e.getMessage());
        }
        Thread.sleep(CONTACT_PAUSE_MILLIS);
      }
    }
  }

  private void warnIfOutOfReach(Rendezvous.@Nullable Address master) throws IOException {
    if (master != null
        && InetAddress.getByName(setting.bindHost()).isLoopbackAddress()
        && !InetAddress.getByName(master.host()).isLoopbackAddress()) {
      narrator.accept(
          "This node listens on loopback, so nodes on other machines cannot fetch its data.");
    }
  }

  private synchronized NodeLine start(NodeKind.Opener kinds) throws IOException {
    if (closed) {
      throw new IOException("the node has been stopped");
    }
    byte[] secret = session.secret();
    if (!folder.belongsTo(secret)) {
      onThread(
          () -> {
            workers.endAll("belonged to another session");
            workers.forgetAll();
          });
      folder.beginAnew(secret);
    }
    NodeKind kind = services.add(open(kinds, secret));
    String name = setting.host() + ":" + kind.port();
    if (!name.equals(folder.name())) {
      // They would go on naming the old place in their results.
      onThread(() -> workers.endAll("ended when its node got another name"));
      folder.keepName(name);
    }

    ScheduledExecutorService sweeper = services.thread("sweeper");
    var unused = sweeper.scheduleWithFixedDelay(this::trimLogs, 0, TRIM_SECONDS, TimeUnit.SECONDS);
    WorkerFiles files = new WorkerFiles(folder.site().files(), secret, leftoversOf(kind), sweeper);
    NodeReport.Builder self =
        NodeReport.newBuilder()
            .setNode(name)
            .setIdentity(folder.identity())
            .setSlots(setting.slots());
    if (setting.tls() != null) {
      self.setCertificate(setting.tls().certificate());
    }
    MasterLookout lookout = new MasterLookout(session, secret, folder.rendezvous());
    NodeLine started =
        new NodeLine(
            self.build(),
            new NodeLine.Parts(workers, kind, files, logs, folder.peers(), lookout),
            setting.patience(),
            thread,
            narrator);
    line = started;
    started.start();
    Services.daemon("dialler", () -> dial(secret, lookout, started)).start();
    return started;
  }

  /** On its earlier port if it can, so that the data from before a crash stays in reach. */
  private NodeKind open(NodeKind.Opener kinds, byte[] secret) throws IOException {
    String earlier = folder.name();
    if (setting.port() == 0 && !earlier.isEmpty()) {
      try {
        return open(
            kinds, secret, Integer.parseInt(earlier.substring(earlier.lastIndexOf(':') + 1)));
      } catch (BindException e) {
        LOG.warn("The node was {}, but that port is taken now", earlier);
      }
    }
    return open(kinds, secret, setting.port());
  }

  private NodeKind open(NodeKind.Opener kinds, byte[] secret, int port) throws IOException {
    return kinds.open(
        new NodeKind.Store(
            folder.data(),
            setting.bindHost(),
            port,
            setting.tls(),
            Secrets.derive(secret, "reprise node data 1")));
  }

  private static NodeFiles.Leftovers leftoversOf(NodeKind kind) {
    NodeFiles.Leftovers ofRunners =
        WorkerFiles.leftoversOf(
            ServiceLoader.load(TaskRunner.class).stream()
                .map(ServiceLoader.Provider::get)
                .toList());
    return job -> {
      kind.remove(job);
      ofRunners.remove(job);
    };
  }

  private void dial(byte[] secret, MasterLookout lookout, NodeLine party) {
    try {
      new Dialler(secret, lookout, CompletableFuture.completedFuture(null), party)
          .dialWhileMastersMayCome();
      party.fail("another session now answers at " + session.name());
    } catch (InterruptedException | RuntimeException | Error e) {
      party.fail("the node cannot dial: " + e);
    }
  }

  private void trimLogs() {
    try {
      logs.trim(workers::isLive);
    } catch (IOException | RuntimeException e) {
      LOG.warn("Could not remove old logs", e);
    }
  }

  /** Work for the agent's thread. */
  interface Step {
    void run() throws IOException;
  }

  private void onThread(Step step) throws IOException {
    Callable<Step> task =
        () -> {
          step.run();
          return step;
        };
    Services.await(thread.submit(task));
  }

  /** Ends the workers, tells the master, and removes all but the logs. */
  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      workerThread.close();
      NodeLine last = line;
      line = null;
      workers.endAll("ended with its node");
      if (last != null) {
        last.leave();
      }
      services.close();
    }
  }
}

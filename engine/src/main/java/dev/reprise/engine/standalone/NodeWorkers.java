package dev.reprise.engine.standalone;

import dev.reprise.engine.Services;
import dev.reprise.engine.WorkerLogs;
import dev.reprise.engine.local.LocalWorkers;
import dev.reprise.engine.local.WorkerJvms;
import dev.reprise.proto.NodeWorker;
import dev.reprise.proto.WorkerOrder;
import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's workers, each from its launch order until the master has stored its exit. Its home lasts
 * as long, so the next agent can still vouch for its death. It belongs to the agent's thread.
 */
final class NodeWorkers {
  /** Fills a worker's home and describes its JVM. It may wait for blobs. */
  interface Preparer {
    LocalWorkers.Jvm prepare(WorkerOrder order, Path home) throws IOException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(NodeWorkers.class);

  private final NodeFolder folder;
  private final NodeLogs logs;
  private final ScheduledExecutorService thread;
  private final Runnable onChange;
  private final WorkerJvms jvms;
  // A thread each, since a worker that waits for a large blob must not hold up the others.
  private final Executor preparing = task -> Services.daemon("prepare", task).start();
  private final Map<String, NodeWorker> workers = new ConcurrentSkipListMap<>();

  NodeWorkers(
      NodeFolder folder, NodeLogs logs, ScheduledExecutorService thread, Runnable onChange) {
    this.folder = folder;
    this.logs = logs;
    this.thread = thread;
    this.onChange = onChange;
    jvms =
        new WorkerJvms(
            folder.site(),
            logs::streamsOf,
            thread,
            exit -> ended(exit.worker(), exit.reason(), !exit.wasInterrupted()));
  }

  List<NodeWorker> all() {
    return List.copyOf(workers.values());
  }

  /** For any thread. */
  boolean isLive(String id) {
    NodeWorker worker = workers.get(id);
    return worker != null && worker.getExitReason().isEmpty();
  }

  /** Takes over what a killed agent left. */
  void adopt() throws IOException {
    LocalFolder homes = new LocalFolder(folder.site().homes());
    homes.make();
    if (!homes.list().isEmpty()) {
      Map<String, String> pools = jvms.adopt();
      pools.forEach(this::add);
      for (String id : homes.list()) {
        if (!pools.containsKey(id)) {
          add(id, "");
          ended(id, "ended while its node had no agent", false);
        }
      }
    }
  }

  private void add(String id, String pool) {
    workers.put(id, NodeWorker.newBuilder().setWorker(id).setPool(pool).build());
  }

  void launch(WorkerOrder order, String node, Preparer preparer) {
    if (!workers.containsKey(order.getWorker())) {
      add(order.getWorker(), order.getPool().getName());
      preparing.execute(() -> prepare(order, node, preparer));
    }
  }

  private void prepare(WorkerOrder order, String node, Preparer preparer) {
    String id = order.getWorker();
    try {
      LocalWorkers.Jvm jvm = preparer.prepare(order, Files.createDirectory(jvms.homeOf(id)));
      List<String> options = new ArrayList<>(jvm.options());
      options.add("-D" + WorkerLogs.FOLDER_PROPERTY + "=" + logs.folderOf(id));
      options.add("-D" + Peers.FOLDER_PROPERTY + "=" + folder.peers());
      thread.execute(
          () ->
              start(order, node, new LocalWorkers.Jvm(options, jvm.environment(), jvm.patience())));
    } catch (IOException | RuntimeException | Error e) {
      thread.execute(() -> failed(id, e));
    }
  }

  private void start(WorkerOrder order, String node, LocalWorkers.Jvm jvm) {
    String id = order.getWorker();
    if (!isLive(id)) {
      deleteHome(id);
      return;
    }
    try {
      // A worker of an earlier session may have had this id.
      new LocalFolder(logs.folderOf(id)).deleteAll();
      new LocalFolder(logs.folderOf(id)).make();
      jvms.launch(id, node, order.getPool().getName(), jvm);
    } catch (IOException | RuntimeException e) {
      failed(id, e);
    }
  }

  private void failed(String id, Throwable cause) {
    if (isLive(id)) {
      LOG.warn("Could not launch {}", id, cause);
      ended(id, "could not be launched: " + cause, true);
    }
    deleteHome(id);
  }

  void stop(String id) {
    if (!jvms.kill(id)) {
      ended(id, "was stopped before it started", false);
    }
  }

  private void ended(String id, String reason, boolean blamesAttempts) {
    NodeWorker worker = workers.get(id);
    if (worker != null && isLive(id)) {
      workers.put(
          id, worker.toBuilder().setExitReason(reason).setBlamesAttempts(blamesAttempts).build());
      onChange.run();
    }
  }

  void drop(String id) {
    if (!isLive(id) && workers.remove(id) != null) {
      deleteHome(id);
    }
  }

  private void deleteHome(String id) {
    new LocalFolder(jvms.homeOf(id)).deleteAllOrWarn();
  }

  /** Returns when they are gone. One that cannot be seen to die is not reported dead. */
  void endAll(String reason) {
    if (jvms.killAll()) {
      workers.keySet().forEach(id -> ended(id, reason, false));
    }
  }

  /** For workers whose ids mean nothing to the session. */
  void forgetAll() {
    workers.clear();
  }
}

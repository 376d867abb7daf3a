package dev.reprise.yarn;

import dev.reprise.decide.Backlog;
import dev.reprise.engine.Services;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts and stops workers at their NodeManagers, without holding up the caller. */
final class WorkerLauncher {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerLauncher.class);

  /** Enough that a few dead nodes, each of which takes minutes to give up on, block no launch. */
  private static final int THREADS = 32;

  private final WorkerContexts contexts;

  private final NMClient nodes = NMClient.createNMClient();
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          1,
          TimeUnit.MINUTES,
          new LinkedBlockingQueue<>(),
          task -> Services.daemon("launcher", task));

  WorkerLauncher(WorkerContexts contexts, Configuration conf) {
    this.contexts = contexts;

    threads.allowCoreThreadTimeOut(true);
    nodes.cleanupRunningContainersOnStop(false);
    nodes.init(conf);
    nodes.start();
  }

  void start(
      Container container,
      Backlog.Demand demand,
      Rendezvous.Address master,
      Consumer<Exception> onFailure) {
    threads.execute(
        () -> {
          try {
            nodes.startContainer(container, contexts.of(demand, master));
          } catch (IOException | YarnException | RuntimeException e) {
            LOG.warn("Could not launch {}", container.getId(), e);
            onFailure.accept(e);
          }
        });
  }

  void stop(Container container, Runnable onFailure) {
    threads.execute(
        () -> {
          try {
            nodes.stopContainer(container.getId(), container.getNodeId());
            // A container that was never started is unknown to its node, which ignores the stop.
            nodes.getContainerStatus(container.getId(), container.getNodeId());
          } catch (IOException | YarnException | RuntimeException e) {
            LOG.info("Could not stop {} at its node: {}", container.getId(), e.toString());
            onFailure.run();
          }
        });
  }
}

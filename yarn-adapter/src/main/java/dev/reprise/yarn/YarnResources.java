package dev.reprise.yarn;

import dev.reprise.decide.Backlog;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.engine.Services;
import dev.reprise.proto.PoolSpec;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import reactor.core.publisher.Mono;

/**
 * Provides workers as YARN containers. One thread owns its state and talks to the ResourceManager.
 */
final class YarnResources implements ResourceProvider {
  /**
   * YARN has no way to push a grant, so it is asked often just after something has changed, and
   * ever more rarely, down to the usual heartbeat.
   */
  private static final long MIN_PAUSE_MILLIS = 10;

  private static final long MAX_PAUSE_MILLIS = 1_000;

  private record Update(List<String> released, List<Backlog.Demand> demand) {}

  private final Registration registration;
  private final WorkerLauncher launcher;
  private final BlockingQueue<Update> updates = new LinkedBlockingQueue<>();
  private final CompletableFuture<Void> failure = new CompletableFuture<>();
  private volatile Supplier<CompletableFuture<Float>> progressSource =
      () -> CompletableFuture.completedFuture(0f);
  private volatile boolean closed;

  YarnResources(Registration registration, WorkerLauncher launcher) {
    this.registration = registration;
    this.launcher = launcher;
  }

  void reportProgressFrom(Supplier<CompletableFuture<Float>> source) {
    progressSource = source;
  }

  /** Fails when YARN has disowned this attempt, or has been out of reach for too long. */
  <T> Mono<T> failure() {
    return Mono.fromFuture(failure, true).then(Mono.never());
  }

  @Override
  public void start(Context master) throws IOException {
    Allocator allocator = new Allocator(master, registration.client(), registration.response());
    Services.daemon("allocator", allocator::run).start();
  }

  @Override
  public void update(List<String> released, List<Backlog.Demand> demand) {
    updates.add(new Update(released, demand));
  }

  /** Leaves the containers running, for the next attempt or for YARN to stop. */
  @Override
  public void close() {
    closed = true;
  }

  private final class Allocator {
    private final Context master;
    private final AMRMClient<ContainerRequest> client;
    private final ContainerLedger containers;
    private final Resource largest;
    private CompletableFuture<Float> nextProgress = CompletableFuture.completedFuture(0f);
    private float progress;
    private long lastChange = System.nanoTime();

    Allocator(
        Context master,
        AMRMClient<ContainerRequest> client,
        RegisterApplicationMasterResponse response) {
      this.master = master;
      this.client = client;
      this.containers = new ContainerLedger(client);
      this.largest = response.getMaximumResourceCapability();
      response.getContainersFromPreviousAttempts().forEach(this::adopt);
    }

    void run() {
      try {
        while (!closed) {
          read(client.allocate(progress()));
          awaitReasonToAsk();
        }
      } catch (Throwable e) {
        failure.completeExceptionally(e);
      }
    }

    /** Never waits for the master's loop, since heartbeats must go on through a stall. */
    private float progress() {
      if (nextProgress.isDone()) {
        progress = nextProgress.exceptionally(stopped -> progress).join();
        nextProgress = progressSource.get();
      }
      return progress;
    }

    private void awaitReasonToAsk() throws InterruptedException {
      long quiet = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastChange);
      long pause = Math.max(MIN_PAUSE_MILLIS, Math.min(MAX_PAUSE_MILLIS, quiet / 8));
      long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(pause);
      boolean asksForMore = false;
      while (!asksForMore && System.nanoTime() < deadline) {
        Update update = updates.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        for (; update != null; update = updates.poll()) {
          update.released().forEach(this::release);
          containers.want(update.demand().stream().filter(this::fits).toList());
        }
        asksForMore = containers.updateRequests();
      }
      if (asksForMore) {
        lastChange = System.nanoTime();
      }
    }

    private boolean fits(Backlog.Demand demand) {
      PoolSpec pool = demand.pool();
      if (pool.getMemoryMb() <= largest.getMemorySize()
          && pool.getVcores() <= largest.getVirtualCores()) {
        return true;
      }
      master.refuse(
          pool.getName(),
          "the workers of "
              + pool.getName()
              + " need containers of "
              + pool.getMemoryMb()
              + " MB and "
              + pool.getVcores()
              + " vcores, but the cluster's largest have "
              + largest.getMemorySize()
              + " MB and "
              + largest.getVirtualCores()
              + " vcores");
      return false;
    }

    private void read(AllocateResponse response) {
      response.getContainersFromPreviousAttempts().forEach(this::adopt);
      for (Container container : response.getAllocatedContainers()) {
        lastChange = System.nanoTime();
        PoolSpec pool = containers.claim(container);
        if (pool == null) {
          client.releaseAssignedContainer(container.getId());
        } else {
          String id = container.getId().toString();
          master.launched(id, container.getNodeId().toString(), pool.getName());
          launcher.start(
              container,
              pool,
              master.address(),
              error -> master.exited(id, "could not be launched: " + error, false, true));
        }
      }
      for (NodeReport node : response.getUpdatedNodes()) {
        if (node.getNodeState().isUnusable()) {
          master.nodeLost(node.getNodeId().toString());
        }
      }
      for (ContainerStatus status : response.getCompletedContainersStatuses()) {
        containers.completed(status.getContainerId());
        ContainerExit exit = new ContainerExit(status);
        master.exited(
            status.getContainerId().toString(),
            exit.reason(),
            exit.provesDeath(),
            exit.blamesAttempts());
      }
    }

    private void adopt(Container container) {
      if (containers.adopt(container)) {
        master.launched(container.getId().toString(), container.getNodeId().toString(), "");
      }
    }

    /**
     * A stop yields proof of death from the NodeManager; a release does not, so it comes second.
     */
    private void release(String worker) {
      Container running = containers.forget(worker);
      if (running != null) {
        launcher.stop(running, () -> client.releaseAssignedContainer(running.getId()));
      }
    }
  }
}

package dev.reprise.system.yarn;

import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.yarn.exceptions.ConfigurationException;
import org.apache.hadoop.yarn.server.nodemanager.DefaultContainerExecutor;
import org.apache.hadoop.yarn.server.nodemanager.executor.ContainerSignalContext;
import org.apache.hadoop.yarn.server.nodemanager.executor.ContainerStartContext;

/** Lets a test delay the launches of all nodes, and hide a process from their signals. */
public final class SteeredExecutor extends DefaultContainerExecutor {
  private static final Set<String> SPARED = ConcurrentHashMap.newKeySet();
  private static volatile CompletableFuture<Void> launches =
      CompletableFuture.completedFuture(null);

  /** Keeps a dead master down, for example, while the test looks around. */
  static void holdLaunches() {
    launches = new CompletableFuture<>();
  }

  static void releaseLaunches() {
    launches.complete(null);
  }

  /** As on a node that is cut off. A SIGTERM would end a frozen process the moment it wakes. */
  static void spare(long pid) {
    SPARED.add(Long.toString(pid));
  }

  static void reset() {
    releaseLaunches();
    SPARED.clear();
  }

  @Override
  public int launchContainer(ContainerStartContext context)
      throws IOException, ConfigurationException {
    launches.join();
    return super.launchContainer(context);
  }

  @Override
  public boolean signalContainer(ContainerSignalContext context) throws IOException {
    return SPARED.contains(context.getPid()) || super.signalContainer(context);
  }
}

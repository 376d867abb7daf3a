package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.isRunning;
import static dev.reprise.system.Launched.until;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;

/** A ResourceManager and two NodeManagers, whose containers are real processes. */
final class Yarn implements AutoCloseable {
  private static final int NODES = 2;

  /** A container whose process is running. */
  record Container(ContainerId id, boolean isMaster, long pid, String node, long memoryMb) {}

  private final MiniYARNCluster cluster;
  private final boolean servesLogs;
  private final List<NodeManager> nodes = new CopyOnWriteArrayList<>();
  private final List<Configuration> lost = new ArrayList<>();

  Yarn(Path folder, Configuration site) {
    System.setProperty("test.build.data", folder.toString());
    servesLogs = !"kerberos".equals(site.get("hadoop.security.authentication"));
    cluster = new MiniYARNCluster("nodes", NODES, 1, 1, servesLogs);
    Configuration conf = new YarnConfiguration();
    site.forEach(setting -> conf.set(setting.getKey(), setting.getValue()));
    cluster.init(conf);
    cluster.start();
    IntStream.range(0, NODES).mapToObj(cluster::getNodeManager).forEach(nodes::add);
    awaitNodes();
  }

  RMApp application(ApplicationId id) {
    return manager().getRMApps().get(id);
  }

  List<ApplicationId> unfinishedApplications() {
    return manager().getRMApps().values().stream()
        .filter(application -> !application.isAppInCompletedStates())
        .map(RMApp::getApplicationId)
        .toList();
  }

  List<Container> containers() {
    List<Container> running = new ArrayList<>();
    for (NodeManager node : nodes) {
      Context context = node.getNMContext();
      context
          .getContainers()
          .forEach(
              (id, container) -> {
                // From the node's pid file.
                String pid = context.getContainerExecutor().getProcessId(id);
                if (pid != null && isRunning(Long.parseLong(pid))) {
                  running.add(
                      new Container(
                          id,
                          container.getContainerTokenIdentifier().getContainerType()
                              == ContainerType.APPLICATION_MASTER,
                          Long.parseLong(pid),
                          nameOf(node),
                          container.getResource().getMemorySize()));
                }
              });
    }
    return running;
  }

  boolean hasOutstandingRequests(ApplicationId id) {
    return ((AbstractYarnScheduler<?, ?>) manager().getScheduler())
            .getPendingResourceRequestsForAttempt(
                application(id).getCurrentAppAttempt().getAppAttemptId())
            .stream()
            .anyMatch(request -> request.getNumContainers() > 0);
  }

  /** Sends what the liveness monitor sends. A short expiry would also hit masters that are slow. */
  void expireMaster(ApplicationId id) {
    manager()
        .getDispatcher()
        .getEventHandler()
        .handle(
            new RMAppAttemptEvent(
                application(id).getCurrentAppAttempt().getAppAttemptId(),
                RMAppAttemptEventType.EXPIRE));
  }

  /** Sends what a preemption policy sends some time before it kills. */
  void askBack(ContainerId id) {
    manager()
        .getDispatcher()
        .getEventHandler()
        .handle(
            new ContainerPreemptEvent(
                id.getApplicationAttemptId(),
                manager().getScheduler().getRMContainer(id),
                SchedulerEventType.MARK_CONTAINER_FOR_PREEMPTION));
  }

  /** One for each of the application's containers that was ever launched. */
  List<Path> logFolders(ApplicationId id) throws IOException {
    List<Path> folders = new ArrayList<>();
    for (NodeManager node : nodes) {
      Path parent = Path.of(node.getConfig().get(YarnConfiguration.NM_LOG_DIRS), id.toString());
      if (Files.exists(parent)) {
        try (Stream<Path> containers = Files.list(parent)) {
          containers.forEach(folders::add);
        }
      }
    }
    return folders;
  }

  /** What the nodes keep for the application, but for its logs. */
  List<Path> localFolders(ApplicationId id) {
    return nodes.stream()
        .map(node -> node.getConfig().get(YarnConfiguration.NM_LOCAL_DIRS))
        .map(
            root ->
                Path.of(root, "usercache", application(id).getUser(), "appcache", id.toString()))
        .filter(Files::exists)
        .toList();
  }

  List<String> nodeNames() {
    return nodes.stream().map(Yarn::nameOf).toList();
  }

  /** Stops a node, and with it its containers and its shuffle service. */
  void loseNode(String name) {
    NodeManager node = nodes.remove(nodeNames().indexOf(name));
    lost.add(new YarnConfiguration(node.getConfig()));
    node.stop();
    awaitNodes();
  }

  void restoreNodes() {
    while (!lost.isEmpty()) {
      NodeManager node = cluster.new CustomNodeManager();
      nodes.add(node);
      node.init(lost.remove(0));
      if (!servesLogs) {
        node.disableWebServer();
      }
      node.start();
    }
    awaitNodes();
  }

  void stopResourceManager() {
    cluster.stopResourceManager(0);
  }

  void restoreResourceManager() throws InterruptedException {
    if (cluster.getResourceManager() == null) {
      cluster.restartResourceManager(0);
      awaitNodes();
    }
  }

  void killApplications() {
    for (ApplicationId id : unfinishedApplications()) {
      manager()
          .getDispatcher()
          .getEventHandler()
          .handle(new RMAppEvent(id, RMAppEventType.KILL, "its test is over"));
    }
  }

  private void awaitNodes() {
    until(
        "the scheduler has " + nodes.size() + " nodes",
        () -> manager().getScheduler().getNumClusterNodes() == nodes.size());
  }

  private RMContext manager() {
    return cluster.getResourceManager().getRMContext();
  }

  private static String nameOf(NodeManager node) {
    return node.getNMContext().getNodeId().toString();
  }

  @Override
  public void close() {
    nodes.parallelStream().forEach(NodeManager::stop);
    cluster.stop();
  }
}

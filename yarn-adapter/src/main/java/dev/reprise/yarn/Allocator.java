package dev.reprise.yarn;

import dev.reprise.decide.Backlog;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.RecordLaunch;
import dev.reprise.proto.WorkerReport;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.util.SysInfo;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.PreemptionContainer;
import org.apache.hadoop.yarn.api.records.PreemptionMessage;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** Turns a master's demand into containers, and YARN's answers into news. It has one thread. */
final class Allocator {
  private final ResourceProvider.Context master;

  private final WorkerLauncher launcher;
  private final AMRMClient<ContainerRequest> client;
  private final Nodes nodes;
  private final ContainerLedger containers;
  private final Resource largest;
  private final Map<String, String> refusalsByPool = new HashMap<>();

  // Of the machine and not of this container, and taken to be like the other nodes.
  private final StartPacer pacer = new StartPacer(machineCores(), System::nanoTime);

  private int clusterNodes;

  Allocator(ResourceProvider.Context master, Registration registration, WorkerLauncher launcher)
      throws IOException {
    this.master = master;

    this.launcher = launcher;
    this.client = registration.client();
    this.nodes = new Nodes(client.getConfig());
    this.containers = new ContainerLedger(client, nodes);
    RegisterApplicationMasterResponse response = registration.response();
    this.largest = response.getMaximumResourceCapability();
    response.getContainersFromPreviousAttempts().forEach(this::adopt);
  }

  private static int machineCores() {
    return SysInfo.newInstance().getNumProcessors();
  }

  void update(List<String> released, List<Backlog.Demand> demand) {
    released.forEach(this::release);
    // A session outlives a refusal's cause.
    refusalsByPool
        .keySet()
        .removeIf(
            pool -> demand.stream().noneMatch(wanted -> wanted.pool().getName().equals(pool)));
    pacer.wanted(demand.stream().mapToInt(Backlog.Demand::workers).sum());
    containers.want(demand.stream().filter(this::canBeMet).toList());
  }

  void attached(String worker) {
    pacer.attached(worker);
  }

  void measured(WorkerReport report) {
    pacer.measured(report.getWorker(), report.getLastLaunch(), report.getIdleCores());
  }

  /** Acts on all that it has been told, and says whether it has more to ask of YARN. */
  boolean act() {
    pacer.launchDue();
    return containers.updateRequests();
  }

  /** Another master would fare no better. */
  void refuseLabelled(YarnException refusal) throws YarnException {
    List<PoolSpec> pools = containers.withdrawLabelled(label -> names(refusal, label));
    if (pools.isEmpty()) {
      pools = containers.withdrawLabelled(label -> true);
    }
    if (pools.isEmpty()) {
      throw refusal;
    }
    for (PoolSpec pool : pools) {
      String reason =
          "the workers of "
              + pool.getName()
              + " need the node label '"
              + pool.getNodeLabel()
              + "', but YARN says: "
              + String.valueOf(refusal.getMessage()).lines().findFirst().orElse("");
      refusalsByPool.put(pool.getName(), reason);
      master.refuse(pool.getName(), reason);
    }
  }

  /** YARN does not always say which label it refuses. */
  private static boolean names(YarnException refusal, String label) {
    return Pattern.compile("(request|label|expression) ?= ?" + Pattern.quote(label) + "(\\.|\\s|$)")
        .matcher(String.valueOf(refusal.getMessage()))
        .find();
  }

  private boolean canBeMet(Backlog.Demand demand) {
    String refusal = refusalsByPool.get(demand.pool().getName());
    if (refusal != null) {
      master.refuse(demand.pool().getName(), refusal);
      return false;
    }
    Resource needed;
    try {
      needed = Capabilities.of(demand.pool());
    } catch (RuntimeException e) {
      master.refuse(
          demand.pool().getName(),
          "the workers of "
              + demand.pool().getName()
              + " need what the cluster does not have: "
              + e.getMessage());
      return false;
    }
    if (Resources.fitsIn(needed, largest)) {
      return true;
    }
    master.refuse(
        demand.pool().getName(),
        "the workers of "
            + demand.pool().getName()
            + " need containers of "
            + Capabilities.describe(needed)
            + ", but the cluster's largest have "
            + Capabilities.describe(largest));
    return false;
  }

  /** By memory, which every scheduler counts, and for the largest workers that are wanted. */
  int room(@Nullable Resource headroom) {
    return headroom == null
        ? Integer.MAX_VALUE
        : containers.heldCount() + (int) (headroom.getMemorySize() / containers.largestWantedMb());
  }

  void read(AllocateResponse response) {
    if (response.getNumClusterNodes() != clusterNodes) {
      clusterNodes = response.getNumClusterNodes();
      master.nodesCounted(clusterNodes);
    }
    response.getContainersFromPreviousAttempts().forEach(this::adopt);
    for (Container container : response.getAllocatedContainers()) {
      if (!containers.claim(container)) {
        client.releaseAssignedContainer(container.getId());
      } else {
        pacer.add(
            container.getId().toString(),
            container.getNodeId().toString(),
            container.getAllocationRequestId(),
            () -> launch(container));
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
    for (PreemptionContainer wanted : wantedBack(response.getPreemptionMessage())) {
      if (!containers.dropIfUnlaunched(wanted.getId().toString())) {
        master.wantedBack(wanted.getId().toString(), "is wanted back by YARN");
      }
    }
  }

  private static Set<PreemptionContainer> wantedBack(@Nullable PreemptionMessage message) {
    Set<PreemptionContainer> wanted = new HashSet<>();
    if (message != null && message.getStrictContract() != null) {
      wanted.addAll(message.getStrictContract().getContainers());
    }
    if (message != null && message.getContract() != null) {
      wanted.addAll(message.getContract().getContainers());
    }
    return wanted;
  }

  private boolean launch(Container container) {
    Backlog.Demand demand = containers.takeTurn(container);
    if (demand == null) {
      return false;
    }
    master.launched(launchOf(container).setPool(demand.pool().getName()));
    launcher.start(
        container,
        demand,
        master.address(),
        error ->
            master.exited(
                container.getId().toString(), "could not be launched: " + error, false, true));
    return true;
  }

  private void adopt(Container container) {
    if (containers.adopt(container)) {
      master.launched(launchOf(container));
    }
  }

  private RecordLaunch.Builder launchOf(Container container) {
    String web = String.valueOf(container.getNodeHttpAddress());
    return RecordLaunch.newBuilder()
        .setWorker(container.getId().toString())
        .setNode(container.getNodeId().toString())
        .setHost(nodes.hostOf(container))
        .setNodeWebPort(portOf(web));
  }

  /** Zero if it has none. */
  private static int portOf(String address) {
    String port = address.substring(address.lastIndexOf(':') + 1);
    return port.matches("\\d{1,5}") ? Integer.parseInt(port) : 0;
  }

  /** A stop yields proof of death from the NodeManager; a release does not, so it comes second. */
  private void release(String worker) {
    pacer.gone(worker);
    Container running = containers.forget(worker);
    if (running != null) {
      launcher.stop(running, () -> client.releaseAssignedContainer(running.getId()));
    }
  }
}

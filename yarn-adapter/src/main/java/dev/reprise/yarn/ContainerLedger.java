package dev.reprise.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reprise.decide.Backlog;
import dev.reprise.proto.Host;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import dev.reprise.state.JobSpecs;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the requests to YARN equal to what each pool lacks. A request's id comes from its pool's
 * name, so that the next master can tell which pool a surviving container belongs to.
 */
final class ContainerLedger {
  /** More than YARN grants between two heartbeats. */
  private static final int MAX_REQUESTS = 2_000;

  private static final long SHUNNED_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final Priority PRIORITY = Priority.newInstance(10);

  private static final class Account {
    final Deque<ContainerRequest> requests = new ArrayDeque<>();
    final Set<String> unlaunched = new HashSet<>();
    Backlog.@Nullable Demand demand;
    int held;
    String job = "";
    int requestsMade;
    long pausedUntil = System.nanoTime();

    int lacking() {
      return (demand == null ? 0 : demand.workers()) - held;
    }
  }

  private final AMRMClient<ContainerRequest> client;

  private final Nodes nodes;
  private final Map<Long, Account> accounts = new HashMap<>();
  private final Map<String, Container> held = new HashMap<>();
  private final Set<ContainerId> completed = new HashSet<>();
  private Set<String> shunnedNodes = Set.of();
  private Set<String> blacklist = Set.of();

  /** Several NodeManagers on one host may share a name, which is then shunned only if all are. */
  private final Map<String, Set<String>> nodesByName = new HashMap<>();

  ContainerLedger(AMRMClient<ContainerRequest> client, Nodes nodes) {
    this.client = client;

    this.nodes = nodes;
    noteNode(ThisContainer.node());
  }

  private void noteNode(String node) {
    String name = nodes.nameOf(node);
    if (!nodesByName.containsKey(name) && !blacklist.contains(name)) {
      // YARN keeps an earlier master's blacklist, which may hold a node only for a twin's sake.
      client.updateBlacklist(null, List.of(name));
    }
    nodesByName.computeIfAbsent(name, added -> new HashSet<>()).add(node);
  }

  void want(List<Backlog.Demand> demand) {
    accounts.values().forEach(account -> account.demand = null);
    for (Backlog.Demand wanted : demand) {
      Account account = account(requestId(wanted.pool()));
      account.demand = wanted;
      if (!account.job.equals(wanted.job().getId())) {
        account.job = wanted.job().getId();
        account.requestsMade = 0;
      }
    }
    accounts
        .values()
        .removeIf(
            account -> account.demand == null && account.held == 0 && account.requests.isEmpty());
    shunnedNodes =
        demand.stream().flatMap(wanted -> wanted.blacklist().stream()).collect(Collectors.toSet());
    Set<String> shunned =
        shunnedNodes.stream()
            .map(nodes::nameOf)
            .filter(name -> shunnedNodes.containsAll(nodesByName.getOrDefault(name, Set.of())))
            .collect(Collectors.toSet());

    if (!shunned.equals(blacklist)) {
      // The client changes the list of additions.
      client.updateBlacklist(
          new ArrayList<>(shunned),
          blacklist.stream().filter(name -> !shunned.contains(name)).toList());
      blacklist = shunned;
    }
  }

  /** Says whether any request was added. */
  boolean updateRequests() {
    boolean added = false;
    for (Account account : accounts.values()) {
      int lacking = Math.max(0, Math.min(MAX_REQUESTS, account.lacking()));
      while (account.requests.size() > lacking) {
        client.removeContainerRequest(account.requests.remove());
      }
      while (account.requests.size() < lacking && System.nanoTime() - account.pausedUntil >= 0) {
        ContainerRequest request = request(requireNonNull(account.demand), account.requestsMade++);
        account.requests.add(request);
        client.addContainerRequest(request);
        added = true;
      }
    }
    return added;
  }

  /** The nth request is for the hosts of the nth task, which spreads workers as the input is. */
  private ContainerRequest request(Backlog.Demand demand, int number) {
    PoolSpec pool = demand.pool();
    JobSpec job = demand.job();
    String[] hosts =
        job.getStagesList().stream()
            .filter(
                stage ->
                    stage.getPool().equals(pool.getName())
                        && number < stage.getTaskPreferencesCount())
            .limit(1)
            .flatMap(stage -> JobSpecs.hostsOf(job, stage, number).stream())
            .map(Host::getName)
            .toArray(String[]::new);
    return requestFor(pool)
        .nodeLabelsExpression(pool.hasNodeLabel() ? pool.getNodeLabel() : null)
        .nodes(hosts.length == 0 ? null : hosts)
        .build();
  }

  private ContainerRequest.ContainerRequestBuilder requestFor(PoolSpec pool) {
    return ContainerRequest.newBuilder()
        .capability(Capabilities.of(pool))
        .priority(PRIORITY)
        .allocationRequestId(requestId(pool));
  }

  /** Takes back all requests that name such a node label, and returns their pools. */
  List<PoolSpec> withdrawLabelled(Predicate<String> isRefused) {
    List<PoolSpec> pools = new ArrayList<>();
    for (Account account : accounts.values()) {
      PoolSpec pool =
          account.demand == null ? PoolSpec.getDefaultInstance() : account.demand.pool();
      if (pool.hasNodeLabel()
          && isRefused.test(pool.getNodeLabel())
          && !account.requests.isEmpty()) {
        account.requests.forEach(client::removeContainerRequest);
        account.requests.clear();
        account.demand = null;
        // The client would go on asking for none with that label, which YARN refuses too.
        ContainerRequest unlabelled = requestFor(pool).build();
        client.addContainerRequest(unlabelled);
        client.removeContainerRequest(unlabelled);
        pools.add(pool);
      }
    }
    return pools;
  }

  int heldCount() {
    return held.size();
  }

  long largestWantedMb() {
    return Math.max(
        1,
        Stream.concat(
                accounts.values().stream()
                    .filter(account -> account.lacking() > 0)
                    .map(account -> (long) requireNonNull(account.demand).pool().getMemoryMb()),
                held.values().stream()
                    .limit(1)
                    .map(container -> container.getResource().getMemorySize()))
            .max(Long::compare)
            .orElse(1L));
  }

  /** Counts a granted container, unless it is no longer wanted, and says whether it did. */
  boolean claim(Container container) {
    Account account = account(container.getAllocationRequestId());
    String host = nodes.nameOf(container.getNodeId().toString());
    account.requests.stream()
        .filter(request -> request.getNodes() != null && request.getNodes().contains(host))
        .findFirst()
        .or(() -> Optional.ofNullable(account.requests.peek()))
        .ifPresent(
            met -> {
              account.requests.remove(met);
              client.removeContainerRequest(met);
            });
    boolean isShunned = shunnedNodes.contains(container.getNodeId().toString());
    if (isShunned) {
      // YARN cannot always be told of such a node, and would grant the same room again at once.
      account.pausedUntil = System.nanoTime() + SHUNNED_PAUSE_NANOS;
    }
    if (account.lacking() <= 0 || isShunned || !adopt(container)) {
      return false;
    }
    account.unlaunched.add(container.getId().toString());
    return true;
  }

  /**
   * What a claimed container is to be launched for. If that is nothing any more, it is given back.
   */
  Backlog.@Nullable Demand takeTurn(Container container) {
    Account account = account(container.getAllocationRequestId());
    String id = container.getId().toString();
    if (!account.unlaunched.contains(id)) {
      return null;
    }
    if (account.lacking() + account.unlaunched.size() <= 0
        || completed.contains(container.getId())) {
      forget(id);
      return null;
    }
    account.unlaunched.remove(id);
    return account.demand;
  }

  /** Counts a container, and says whether it was new. */
  boolean adopt(Container container) {
    boolean isNew = held.putIfAbsent(container.getId().toString(), container) == null;
    if (isNew) {
      noteNode(container.getNodeId().toString());
      account(container.getAllocationRequestId()).held++;
    }
    return isNew;
  }

  void completed(ContainerId container) {
    if (held.containsKey(container.toString())) {
      completed.add(container);
    }
  }

  /** Gives the container back if nothing runs in it yet, and says whether it did. */
  boolean dropIfUnlaunched(String worker) {
    Container container = held.get(worker);
    boolean isUnlaunched =
        container != null
            && account(container.getAllocationRequestId()).unlaunched.contains(worker);
    if (isUnlaunched) {
      forget(worker);
    }
    return isUnlaunched;
  }

  /** Stops counting a worker's container, and returns it if a process may be running in it. */
  @Nullable Container forget(String worker) {
    Container container = held.remove(worker);
    if (container == null) {
      return null;
    }
    Account account = account(container.getAllocationRequestId());
    account.held--;
    boolean wasLaunched = !account.unlaunched.remove(worker);
    if (!wasLaunched) {
      client.releaseAssignedContainer(container.getId());
    }
    return !completed.remove(container.getId()) && wasLaunched ? container : null;
  }

  private Account account(long requestId) {
    return accounts.computeIfAbsent(requestId, id -> new Account());
  }

  private static long requestId(PoolSpec pool) {
    return UUID.nameUUIDFromBytes(pool.getName().getBytes(UTF_8)).getLeastSignificantBits() >>> 1;
  }
}

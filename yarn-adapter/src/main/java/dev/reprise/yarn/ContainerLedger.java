package dev.reprise.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reprise.decide.Backlog;
import dev.reprise.proto.PoolSpec;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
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

  private static final Priority PRIORITY = Priority.newInstance(10);

  private static final class Account {
    final Deque<ContainerRequest> requests = new ArrayDeque<>();
    Backlog.@Nullable Demand demand;
    int held;

    int lacking() {
      return (demand == null ? 0 : demand.workers()) - held;
    }
  }

  private final AMRMClient<ContainerRequest> client;
  private final Map<Long, Account> accounts = new HashMap<>();
  private final Map<String, Container> held = new HashMap<>();
  private final Set<ContainerId> completed = new HashSet<>();

  ContainerLedger(AMRMClient<ContainerRequest> client) {
    this.client = client;
  }

  void want(List<Backlog.Demand> demand) {
    accounts.values().forEach(account -> account.demand = null);
    demand.forEach(wanted -> account(requestId(wanted.pool())).demand = wanted);
  }

  /** Says whether any request was added. */
  boolean updateRequests() {
    boolean added = false;
    for (Account account : accounts.values()) {
      int lacking = Math.max(0, Math.min(MAX_REQUESTS, account.lacking()));
      while (account.requests.size() > lacking) {
        client.removeContainerRequest(account.requests.remove());
      }
      while (account.requests.size() < lacking) {
        PoolSpec pool = requireNonNull(account.demand).pool();
        ContainerRequest request =
            ContainerRequest.newBuilder()
                .capability(Resource.newInstance(pool.getMemoryMb(), pool.getVcores()))
                .priority(PRIORITY)
                .allocationRequestId(requestId(pool))
                .build();
        account.requests.add(request);
        client.addContainerRequest(request);
        added = true;
      }
    }
    return added;
  }

  /** Counts a granted container and names its pool, or returns null if it is no longer wanted. */
  @Nullable PoolSpec claim(Container container) {
    Account account = account(container.getAllocationRequestId());
    ContainerRequest met = account.requests.poll();
    if (met != null) {
      client.removeContainerRequest(met);
    }
    Backlog.Demand demand = account.demand;
    return demand != null && account.lacking() > 0 && adopt(container) ? demand.pool() : null;
  }

  /** Counts a container, and says whether it was new. */
  boolean adopt(Container container) {
    boolean isNew = held.putIfAbsent(container.getId().toString(), container) == null;
    if (isNew) {
      account(container.getAllocationRequestId()).held++;
    }
    return isNew;
  }

  void completed(ContainerId container) {
    if (held.containsKey(container.toString())) {
      completed.add(container);
    }
  }

  /** Stops counting a worker's container, and returns it if it may still be running. */
  @Nullable Container forget(String worker) {
    Container container = held.remove(worker);
    if (container == null) {
      return null;
    }
    account(container.getAllocationRequestId()).held--;
    return completed.remove(container.getId()) ? null : container;
  }

  private Account account(long requestId) {
    return accounts.computeIfAbsent(requestId, id -> new Account());
  }

  private static long requestId(PoolSpec pool) {
    return UUID.nameUUIDFromBytes(pool.getName().getBytes(UTF_8)).getLeastSignificantBits() >>> 1;
  }
}

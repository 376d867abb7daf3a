package dev.reprise.state;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The workers, indexed by pool so that placement and demand need no scan. */
public final class Workers {
  /** The workers of one pool, by what they can be used for. */
  public static final class Pool {
    private final Set<Worker> members = new LinkedHashSet<>();
    private final Set<Worker> free = new LinkedHashSet<>();
    private final Set<Worker> starting = new LinkedHashSet<>();
    private final Set<Worker> taken = new LinkedHashSet<>();
    private final Set<Worker> retired = new LinkedHashSet<>();

    public int size() {
      return members.size();
    }

    /** Attached, with a slot to spare; the one that has waited longest comes first. */
    public Collection<Worker> free() {
      return Collections.unmodifiableCollection(free);
    }

    public Collection<Worker> starting() {
      return Collections.unmodifiableCollection(starting);
    }

    /** How many are not retired. */
    public int usableCount() {
      return members.size() - retired.size();
    }

    /** How many are busy or retired. */
    public int takenCount() {
      return taken.size();
    }
  }

  private static final Pool EMPTY = new Pool();

  private final Map<String, Worker> byId = new LinkedHashMap<>();
  private final Map<String, Pool> pools = new LinkedHashMap<>();
  final Map<String, Integer> failedStarts = new TreeMap<>();

  Workers() {}

  public @Nullable Worker get(String id) {
    return byId.get(id);
  }

  public Collection<Worker> all() {
    return Collections.unmodifiableCollection(byId.values());
  }

  public Pool pool(String name) {
    return pools.getOrDefault(name, EMPTY);
  }

  public boolean hasFree() {
    for (Pool pool : pools.values()) {
      if (!pool.free.isEmpty()) {
        return true;
      }
    }
    return false;
  }

  /** Of the pools that have workers. */
  public List<String> poolNames() {
    return List.copyOf(pools.keySet());
  }

  /** How many of the pool's workers have died unheard since one last attached. */
  public int failedStarts(String pool) {
    return failedStarts.getOrDefault(pool, 0);
  }

  /** Adds the worker, or brings the indexes up to date with it. */
  void put(Worker worker) {
    byId.put(worker.id(), worker);
    Pool pool = pools.computeIfAbsent(worker.pool, name -> new Pool());
    worker.indexedIn = pool;
    pool.members.add(worker);
    indexAttempts(pool, worker);
    include(pool.retired, worker, worker.retired);
    include(pool.starting, worker, worker.isStarting());
  }

  /** Does nothing if the attempt's worker is unknown. */
  void give(Attempt attempt) {
    Worker worker = byId.get(attempt.worker());
    if (worker != null) {
      worker.attempts.add(attempt);
      indexAttempts(poolOf(worker), worker);
    }
  }

  /** Likewise. */
  void takeBack(Attempt attempt) {
    Worker worker = byId.get(attempt.worker());
    if (worker != null) {
      worker.attempts.remove(attempt);
      indexAttempts(poolOf(worker), worker);
    }
  }

  private static Pool poolOf(Worker worker) {
    return requireNonNull(worker.indexedIn);
  }

  private static void indexAttempts(Pool pool, Worker worker) {
    include(pool.free, worker, worker.hasFreeSlot());
    include(pool.taken, worker, worker.retired || !worker.attempts.isEmpty());
  }

  void remove(Worker worker) {
    byId.remove(worker.id());
    Pool pool = poolOf(worker);
    List.of(pool.members, pool.free, pool.starting, pool.taken, pool.retired)
        .forEach(set -> set.remove(worker));
    if (pool.members.isEmpty()) {
      pools.remove(worker.pool);
    }
  }

  private static void include(Set<Worker> set, Worker worker, boolean belongs) {
    if (belongs) {
      set.add(worker);
    } else {
      set.remove(worker);
    }
  }
}

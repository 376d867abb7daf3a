package dev.reprise.engine.sim;

import dev.reprise.decide.Backlog;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.proto.Command;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Stands for YARN: it replaces masters that are dead or hung, and runs workers while there is room.
 */
final class SimCluster {
  private static final long MASTER_EXPIRY_MILLIS = 3_000;

  final List<SimWorker> workers = new ArrayList<>();
  private final Simulation sim;
  private final Timeline time;
  private final int capacity;
  private final List<String> nodes = new ArrayList<>(List.of("node-1", "node-2", "node-3"));

  /** The containers that take up room. */
  private final Map<String, SimWorker> running = new LinkedHashMap<>();

  /** The pool of each worker that the present master has not released. */
  private final Map<String, String> counted = new LinkedHashMap<>();

  private final Set<String> refusedPools = new HashSet<>();
  private final List<Command> unheard = new ArrayList<>();
  private List<Backlog.Demand> demand = List.of();
  private SimMaster master;
  private long masterLastWell;

  SimCluster(Simulation sim) {
    this.sim = sim;
    this.time = sim.time;
    this.capacity = time.between(1, 6);
    startMaster();
    time.every(500, time.world, this::supervise);
  }

  SimMaster master() {
    return master;
  }

  private ResourceProvider.Context news() {
    return new ResourceProvider.Context(
        null, List.of(), master.alive ? master::post : unheard::add, null);
  }

  private void startMaster() {
    master = new SimMaster(sim);
    sim.masters.add(master);
    masterLastWell = time.now();
    demand = List.of();
    counted.clear();
    news().nodesCounted(nodes.size());
    for (SimWorker survivor : running.values()) {
      counted.put(survivor.id, survivor.pool);
      news().launched(survivor.id, survivor.node, "");
    }
    // What an earlier master heard but did not store is never told again.
    unheard.forEach(master::post);
    unheard.clear();
  }

  private void supervise() {
    if (master.alive && !time.isFrozen(master)) {
      masterLastWell = time.now();
      launchWhatLacks();
    } else if (master.alive ? time.now() - masterLastWell > MASTER_EXPIRY_MILLIS : time.oneIn(2)) {
      startMaster();
    }
  }

  void update(SimMaster from, List<String> released, List<Backlog.Demand> wanted) {
    if (from.equals(master)) {
      for (String id : released) {
        counted.remove(id);
        SimWorker worker = running.get(id);
        if (worker != null && (worker.isCutOff() || time.oneIn(3))) {
          takeAway(worker, "could not be stopped");
        } else if (worker != null) {
          time.after(time.between(0, 1_000), time.world, () -> worker.die("was stopped", false));
        }
      }
      demand = wanted;
      launchWhatLacks();
    }
  }

  private void launchWhatLacks() {
    for (Backlog.Demand wanted : demand) {
      String pool = wanted.pool().getName();
      if (refusedPools.contains(pool)) {
        news().refuse(pool, "the cluster refuses it");
        continue;
      }
      for (int held = Collections.frequency(counted.values(), pool);
          held < wanted.workers() && running.size() < capacity;
          held++) {
        List<String> allowed =
            nodes.stream().filter(node -> !wanted.blacklist().contains(node)).toList();
        SimWorker worker = new SimWorker(sim, "worker-" + workers.size(), time.pick(allowed), pool);
        workers.add(worker);
        running.put(worker.id, worker);
        counted.put(worker.id, pool);
        news().launched(worker.id, worker.node, pool);
      }
    }
  }

  void exited(SimWorker worker, String reason, boolean blamed) {
    time.after(time.between(0, 300), time.world, () -> report(worker, reason, true, blamed));
  }

  /** Reports the container gone, though its process may run on for a while. */
  void takeAway(SimWorker worker, String reason) {
    report(worker, reason, false, false);
    time.after(
        time.between(0, time.oneIn(2) ? 5_000 : 90_000),
        time.world,
        () -> worker.die(reason, false));
  }

  private void report(SimWorker worker, String reason, boolean proven, boolean blamed) {
    if (running.remove(worker.id) != null) {
      news().exited(worker.id, reason, proven, blamed);
    }
  }

  void wantBack(SimWorker worker) {
    news().wantedBack(worker.id, "is wanted back");
  }

  void loseNode() {
    int index = time.between(0, nodes.size() - 1);
    String node = nodes.set(index, nodes.get(index) + "'");
    sim.world.wipe(node);
    List<SimWorker> lost =
        running.values().stream().filter(worker -> worker.node.equals(node)).toList();
    lost.forEach(SimWorker::cutOff);
    time.after(
        time.oneIn(2) ? 0 : time.between(0, 15_000),
        time.world,
        () -> {
          news().nodeLost(node);
          lost.forEach(worker -> takeAway(worker, "was on a lost node"));
        });
  }

  void refuse(String pool) {
    refusedPools.add(pool);
  }
}

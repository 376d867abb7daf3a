package dev.reprise.yarn;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Spaces the starts of workers on one node. JVMs that start at once only slow each other, so that
 * all begin late; one after another, the first is soon at work, and a short job never pays for the
 * rest. Each worker that has started lets one more start at a time, so a large node fills quickly.
 *
 * <p>Where no core is idle and the pool's workers keep getting through their tasks, one more would
 * only take their time to load and compile the same code. It waits until either changes.
 */
final class StartPacer {
  /** A start that takes longer is waiting for something other than a core. */
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** With fewer workers than cores, it is only their compilers that keep the rest busy. */
  private static final long SHORT_TASK_NANOS = TimeUnit.MILLISECONDS.toNanos(1_500);

  /** A job that lasts this long hardly notices a start, and YARN takes unused containers back. */
  private static final long LONGEST_WAIT_NANOS = TimeUnit.MINUTES.toNanos(1);

  /**
   * What a start and a cold worker cost. Tasks that have not yet lasted so long may never repay it.
   */
  private static final long WARM_UP_NANOS = TimeUnit.SECONDS.toNanos(3);

  private static final double CORES_TO_START = 1.4;
  private static final double CORES_TO_WORK = 0.6;

  /** Launches a worker, or says that it is no longer wanted. */
  interface Launch {
    boolean run();
  }

  private record Queued(String worker, long pool, long since, Launch launch) {}

  private static final class Paced {
    final Node node;
    final long pool;
    long upSince;
    long lastLaunch;

    /** When it was launched, came up, or was last seen to have a new attempt. */
    long lastStep;

    Paced(Node node, long pool, long now) {
      this.node = node;
      this.pool = pool;
      this.lastStep = now;
    }
  }

  private static final class Node {
    final List<Queued> queue = new ArrayList<>();
    final List<Paced> starting = new ArrayList<>();
    final List<Paced> working = new ArrayList<>();
    int started;
    double idleCores;
  }

  private final int cores;
  private final LongSupplier clock;
  private final Map<String, Node> nodes = new HashMap<>();
  private final Map<String, Paced> workers = new HashMap<>();
  private final Set<Node> withQueue = new LinkedHashSet<>();
  private int mostWanted;

  StartPacer(int coresPerNode, LongSupplier nanoClock) {
    this.cores = coresPerNode;
    this.clock = nanoClock;
  }

  /** The workers that all pools together could use now. */
  void wanted(int count) {
    mostWanted = Math.max(mostWanted, count);
  }

  /**
   * A starting JVM keeps about two cores busy. But tasks so few that each can have a core are
   * seldom short, and gain little from waiting for a worker that is warm.
   */
  private int atFirst() {
    return mostWanted <= cores ? cores : Math.max(1, cores / 2);
  }

  void add(String worker, String node, long pool, Launch launch) {
    Node known = nodes.computeIfAbsent(node, name -> new Node());
    known.queue.add(new Queued(worker, pool, clock.getAsLong(), launch));
    withQueue.add(known);
  }

  void attached(String worker) {
    Paced paced = workers.get(worker);
    if (paced != null && settle(paced)) {
      paced.upSince = clock.getAsLong();
      paced.lastStep = paced.upSince;
      paced.node.working.add(paced);
    }
  }

  /**
   * A worker has looked at its node.
   *
   * @param lastLaunch changes with each attempt that the worker is given
   */
  void measured(String worker, long lastLaunch, double idleCores) {
    Paced paced = workers.get(worker);
    if (paced != null) {
      paced.node.idleCores = idleCores;
      if (paced.lastLaunch != lastLaunch) {
        paced.lastLaunch = lastLaunch;
        paced.lastStep = clock.getAsLong();
      }
    }
  }

  void gone(String worker) {
    Paced paced = workers.remove(worker);
    if (paced != null) {
      settle(paced);
      paced.node.working.remove(paced);
    }
  }

  private static boolean settle(Paced worker) {
    boolean wasStarting = worker.node.starting.remove(worker);
    worker.node.started += wasStarting ? 1 : 0;
    return wasStarting;
  }

  void launchDue() {
    long now = clock.getAsLong();
    for (Node node : withQueue) {
      List.copyOf(node.starting).stream()
          .filter(worker -> now - worker.lastStep >= PATIENCE_NANOS)
          .forEach(StartPacer::settle);
      for (Iterator<Queued> queue = node.queue.iterator();
          queue.hasNext() && node.starting.size() < Math.max(atFirst(), node.started); ) {
        Queued next = queue.next();
        if (!wouldOnlyCrowd(node, next, now)) {
          queue.remove();
          launch(node, next, now);
        }
      }
    }
    withQueue.removeIf(node -> node.queue.isEmpty());
  }

  private void launch(Node node, Queued next, long now) {
    if (next.launch().run()) {
      Paced paced = new Paced(node, next.pool(), now);
      workers.put(next.worker(), paced);
      node.starting.add(paced);
      node.idleCores--;
    }
  }

  private boolean wouldOnlyCrowd(Node node, Queued next, long now) {
    List<Paced> peers = node.working.stream().filter(other -> other.pool == next.pool()).toList();
    long recently = peers.size() < cores ? SHORT_TASK_NANOS : PATIENCE_NANOS;
    boolean isEarly = peers.stream().allMatch(peer -> now - peer.upSince < WARM_UP_NANOS);
    return node.idleCores < (isEarly ? CORES_TO_START : CORES_TO_WORK)
        && peers.size() >= atFirst()
        && now - next.since() < LONGEST_WAIT_NANOS
        && peers.stream().anyMatch(peer -> now - peer.lastStep < recently);
  }
}

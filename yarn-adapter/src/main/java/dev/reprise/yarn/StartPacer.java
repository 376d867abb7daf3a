package dev.reprise.yarn;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Spaces the starts of workers on one node. JVMs that start at once only slow each other, so that
 * all begin late; one after another, the first is soon at work, and a short job never pays for the
 * rest. Each worker that has started lets one more start at a time, so a large node fills quickly.
 */
final class StartPacer {
  /** A start that takes longer is waiting for something other than a core. */
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** Launches a worker, or says that it is no longer wanted. */
  interface Launch {
    boolean run();
  }

  private record Queued(String worker, Launch launch) {}

  private static final class Node {
    final Deque<Queued> queue = new ArrayDeque<>();
    final Map<String, Long> startingSince = new HashMap<>();
    int started;
  }

  private final int atFirst;
  private final LongSupplier clock;
  private final Map<String, Node> nodes = new HashMap<>();
  private final Map<String, Node> nodeOfStarting = new HashMap<>();
  private final Set<Node> withQueue = new LinkedHashSet<>();

  /** A starting JVM keeps about two cores busy. */
  StartPacer(int coresPerNode, LongSupplier nanoClock) {
    this.atFirst = Math.max(1, coresPerNode / 2);
    this.clock = nanoClock;
  }

  void add(String worker, String node, Launch launch) {
    Node known = nodes.computeIfAbsent(node, name -> new Node());
    known.queue.add(new Queued(worker, launch));
    withQueue.add(known);
  }

  /** The worker is ready, or gone. */
  void settled(String worker) {
    Node node = nodeOfStarting.remove(worker);
    if (node != null && node.startingSince.remove(worker) != null) {
      node.started++;
    }
  }

  void launchDue() {
    long now = clock.getAsLong();
    for (Node node : withQueue) {
      Map.copyOf(node.startingSince)
          .forEach(
              (worker, since) -> {
                if (now - since >= PATIENCE_NANOS) {
                  settled(worker);
                }
              });
      while (!node.queue.isEmpty() && node.startingSince.size() < Math.max(atFirst, node.started)) {
        Queued next = node.queue.remove();
        if (next.launch().run()) {
          node.startingSince.put(next.worker(), now);
          nodeOfStarting.put(next.worker(), node);
        }
      }
    }
    withQueue.removeIf(node -> node.queue.isEmpty());
  }
}

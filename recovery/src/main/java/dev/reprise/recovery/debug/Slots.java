package dev.reprise.recovery.debug;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives each attempt of a job a slot on its node. A worker keeps its slots for life and then leaves
 * them to the next, so a job with a new worker for each attempt has no more than it ran at once.
 */
final class Slots {
  /** One track of a timeline. */
  static final class Slot {
    final String node;
    final int number;
    @Nullable Run last;

    Slot(String node, int number) {
      this.node = node;
      this.number = number;
    }
  }

  private final Map<String, List<Slot>> byNode =
      new TreeMap<>(
          Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));
  private final Map<String, List<Slot>> byWorker = new HashMap<>();
  private final Map<String, Deque<Slot>> vacant = new HashMap<>();

  Slot take(WorkerRecord worker) {
    List<Slot> own = byWorker.computeIfAbsent(worker.id, id -> new ArrayList<>(1));
    for (Slot slot : own) {
      if (isIdle(slot)) {
        return slot;
      }
    }
    Slot slot = vacantOn(worker.node).poll();
    if (slot == null) {
      List<Slot> ofNode = byNode.computeIfAbsent(worker.node, node -> new ArrayList<>());
      slot = new Slot(worker.node, ofNode.size() + 1);
      ofNode.add(slot);
    }
    own.add(slot);
    return slot;
  }

  /** Frees the worker's idle slots. The one freed last is taken first. */
  void vacate(String worker) {
    List<Slot> own = byWorker.remove(worker);
    if (own != null) {
      own.stream().filter(Slots::isIdle).forEach(slot -> vacantOn(slot.node).push(slot));
      own.removeIf(Slots::isIdle);
      if (!own.isEmpty()) {
        byWorker.put(worker, own);
      }
    }
  }

  /** By node, with node-2 before node-10. */
  List<Slot> all() {
    return byNode.values().stream().flatMap(List::stream).toList();
  }

  private Deque<Slot> vacantOn(String node) {
    return vacant.computeIfAbsent(node, name -> new ArrayDeque<>());
  }

  private static boolean isIdle(Slot slot) {
    return slot.last == null || slot.last.endPosition != Run.NEVER;
  }
}

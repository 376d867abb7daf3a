package dev.reprise.engine.standalone;

import dev.reprise.engine.ResourceProvider;
import dev.reprise.engine.standalone.KnownNode.Seat;
import dev.reprise.proto.NodeOrders;
import dev.reprise.proto.NodeWorker;
import dev.reprise.proto.RecordLaunch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Which worker sits on which node. Tells the master of each worker's coming and end, once. */
final class Seats {
  private static final String NOT_LISTED = "is not on its node";

  private final ResourceProvider.Context master;
  private final Map<String, KnownNode> homes = new HashMap<>();

  Seats(ResourceProvider.Context master) {
    this.master = master;
  }

  boolean has(String worker) {
    return homes.containsKey(worker);
  }

  Seat take(KnownNode node, String worker, String pool) {
    Seat seat = new Seat(pool);
    node.seats.put(worker, seat);
    homes.put(worker, node);
    return seat;
  }

  /** For a worker that only the state knows. If its node has reported, it is gone. */
  void takeUnreported(KnownNode node, RecordLaunch worker) {
    Seat seat = take(node, worker.getWorker(), worker.getPool());
    if (node.line != null) {
      giveUp(worker.getWorker(), seat, NOT_LISTED);
    }
  }

  void release(String worker) {
    KnownNode node = homes.get(worker);
    Seat seat = node == null ? null : node.seats.get(worker);
    if (node != null && seat != null) {
      seat.released = true;
      if (seat.ended) {
        forget(worker);
        node.order(NodeOrders.newBuilder().addDrops(worker));
      } else {
        node.order(NodeOrders.newBuilder().addStops(worker));
      }
    }
  }

  void attached(String worker) {
    KnownNode node = homes.get(worker);
    Seat seat = node == null ? null : node.seats.get(worker);
    if (node != null && seat != null) {
      seat.starting = false;
      node.failedStarts.remove(seat.pool);
    }
  }

  private void forget(String worker) {
    KnownNode node = homes.remove(worker);
    if (node != null) {
      node.seats.remove(worker);
    }
  }

  /** Gives up all the workers of a node that is lost. */
  void vacate(KnownNode node, String reason) {
    node.seats.forEach((worker, seat) -> giveUp(worker, seat, reason));
    List.copyOf(node.seats.keySet()).forEach(this::forget);
  }

  /** A report lists all the workers that its node has. */
  void hear(KnownNode node, List<NodeWorker> workers, long beat) {
    workers.forEach(worker -> hear(node, worker, beat));
    Set<String> listed = workers.stream().map(NodeWorker::getWorker).collect(Collectors.toSet());
    Map.copyOf(node.seats)
        .forEach(
            (worker, seat) -> {
              if (!seat.underWay && !listed.contains(worker)) {
                giveUp(worker, seat, NOT_LISTED);
              }
            });
  }

  private void hear(KnownNode node, NodeWorker worker, long beat) {
    String id = worker.getWorker();
    boolean lives = worker.getExitReason().isEmpty();
    Seat seat = node.seats.get(id);
    if (seat == null) {
      // An earlier master's, or one from before the node was lost or got another name.
      forget(id);
      seat = take(node, id, worker.getPool());
      if (lives) {
        master.launched(id, node.name, worker.getPool());
      }
    }
    seat.underWay = false;
    if (!lives && !seat.ended) {
      seat.ended = true;
      if (seat.starting && !seat.released && worker.getBlamesAttempts()) {
        node.failedStarts.put(seat.pool, beat);
      }
      master.exited(id, worker.getExitReason(), true, worker.getBlamesAttempts());
    }
  }

  /** Only an exit that a node reports proves a death. */
  private void giveUp(String worker, Seat seat, String reason) {
    if (!seat.ended) {
      seat.ended = true;
      master.exited(worker, reason, false, false);
    }
  }
}

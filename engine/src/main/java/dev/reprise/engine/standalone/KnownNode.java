package dev.reprise.engine.standalone;

import dev.reprise.engine.wire.Peer;
import dev.reprise.engine.wire.Wire;
import dev.reprise.proto.FromMaster;
import dev.reprise.proto.NodeCertificate;
import dev.reprise.proto.NodeOrders;
import dev.reprise.proto.NodeReport;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A node as its master knows it: on a line, or away and not yet lost. */
final class KnownNode {
  /** A worker, from its launch order until it has both ended and been released. */
  static final class Seat {
    final String pool;

    /** The order is on the present line, and no report has listed the worker yet. */
    boolean underWay;

    /** It was launched by this master, and has not attached. */
    boolean starting;

    boolean ended;
    boolean released;

    Seat(String pool) {
      this.pool = pool;
    }
  }

  final String name;
  final Map<String, Seat> seats = new LinkedHashMap<>();

  /** By pool, the beat at which a worker last failed to start here. */
  final Map<String, Long> failedStarts = new HashMap<>();

  /** Empty while the node is known from the journal alone. */
  NodeReport report = NodeReport.getDefaultInstance();

  @Nullable Peer line;
  int beatsAway;

  KnownNode(String name) {
    this.name = name;
  }

  void order(NodeOrders.Builder orders) {
    if (line != null) {
      line.send(FromMaster.newBuilder().setNodeOrders(orders).build());
    }
  }

  boolean hasReported() {
    return !report.getIdentity().isEmpty();
  }

  /** As long as a silent line is borne. */
  boolean hasStayedAway() {
    return beatsAway > Wire.SILENT_BEATS;
  }

  NodeCertificate certificate() {
    return NodeCertificate.newBuilder()
        .setNode(name)
        .setCertificate(report.getCertificate())
        .build();
  }

  int usedSlots() {
    return (int) seats.values().stream().filter(seat -> !seat.ended).count();
  }

  /** Nothing can be launched on a node that is away. */
  int room() {
    return line == null ? usedSlots() : report.getSlots();
  }

  double load() {
    return (double) usedSlots() / report.getSlots();
  }

  long countIn(String pool) {
    return seats.values().stream().filter(seat -> !seat.released && seat.pool.equals(pool)).count();
  }

  long lastFailedStart(String pool) {
    return failedStarts.getOrDefault(pool, Long.MIN_VALUE);
  }
}

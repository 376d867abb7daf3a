package dev.reprise.engine.standalone;

import dev.reprise.decide.Backlog;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.engine.standalone.KnownNode.Seat;
import dev.reprise.engine.wire.Peer;
import dev.reprise.proto.FromMaster;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.LiveJobs;
import dev.reprise.proto.NodeOrders;
import dev.reprise.proto.NodeReport;
import dev.reprise.proto.RecordLaunch;
import dev.reprise.proto.WorkerOrder;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Which nodes a master has, and on which of them it launches workers. It has no thread, clock or
 * socket of its own. A launch is ordered once, on one line: the first report on the next line
 * settles what became of it, so no id is used twice.
 */
final class NodeLedger {
  private static final Logger LOG = LoggerFactory.getLogger(NodeLedger.class);
  private static final long FAILED_START_BEATS = 60;

  private final ResourceProvider.Context master;
  private final boolean requiresTls;
  private final Map<String, KnownNode> nodes = new LinkedHashMap<>();
  private final Seats seats;
  private List<Backlog.Demand> demand = List.of();
  private LiveJobs liveJobs = LiveJobs.getDefaultInstance();
  private String dismissal = "";
  private long beats;
  private long launches;

  NodeLedger(ResourceProvider.Context master, boolean requiresTls) {
    this.master = master;
    this.requiresTls = requiresTls;
    seats = new Seats(master);
  }

  int room() {
    return nodes.values().stream().mapToInt(KnownNode::room).sum();
  }

  boolean hasLines() {
    return nodes.values().stream().anyMatch(node -> node.line != null);
  }

  @Nullable Peer lineTo(String name) {
    KnownNode node = nodes.get(name);
    return node == null ? null : node.line;
  }

  /** A node that is not known yet is away from now on. */
  KnownNode expect(String name) {
    return nodes.computeIfAbsent(name, KnownNode::new);
  }

  /** Takes in what the state holds and no node has reported, then launches what pools lack. */
  void review(Survey survey) {
    for (RecordLaunch worker : survey.workers()) {
      if (!seats.has(worker.getWorker())) {
        seats.takeUnreported(expect(worker.getNode()), worker);
      }
    }
    if (!survey.liveJobs().equals(liveJobs)) {
      liveJobs = survey.liveJobs();
      tellAll(NodeOrders.newBuilder().setLiveJobs(liveJobs));
    }
    for (Backlog.Demand wanted : demand) {
      String job = wanted.job().getId();
      Long position = job.isEmpty() ? Long.valueOf(0) : survey.positions().get(job);
      for (long left = position == null ? 0 : lacking(wanted); left > 0; left--) {
        Optional<KnownNode> node = bestFor(wanted);
        if (node.isEmpty()) {
          break;
        }
        launch(node.get(), wanted, survey.positions().getOrDefault(job, 0L));
      }
    }
  }

  /** Whether a review would launch anything. */
  boolean canLaunch() {
    return demand.stream().anyMatch(wanted -> lacking(wanted) > 0 && bestFor(wanted).isPresent());
  }

  private long lacking(Backlog.Demand wanted) {
    return wanted.workers()
        - nodes.values().stream().mapToLong(node -> node.countIn(wanted.pool().getName())).sum();
  }

  /** A node that cannot start the pool's workers comes last, and is tried once a beat. */
  private Optional<KnownNode> bestFor(Backlog.Demand wanted) {
    String pool = wanted.pool().getName();
    return nodes.values().stream()
        .filter(node -> node.usedSlots() < node.room() && dismissal.isEmpty())
        .filter(node -> !wanted.blacklist().contains(node.name))
        .filter(node -> node.lastFailedStart(pool) < beats)
        .min(
            Comparator.<KnownNode>comparingLong(node -> node.lastFailedStart(pool))
                .thenComparingDouble(KnownNode::load));
  }

  private void launch(KnownNode node, Backlog.Demand wanted, long jobPosition) {
    String id = "worker-" + master.address().epoch() + "-" + ++launches;
    Seat seat = seats.take(node, id, wanted.pool().getName());
    seat.underWay = true;
    seat.starting = true;
    master.launched(id, node.name, seat.pool);
    JobSpec job = wanted.job();
    node.order(
        NodeOrders.newBuilder()
            .addLaunches(
                WorkerOrder.newBuilder()
                    .setWorker(id)
                    .setPool(wanted.pool())
                    .setJobPosition(jobPosition)
                    .setJob(
                        JobSpec.newBuilder()
                            .setId(job.getId())
                            .setKind(job.getKind())
                            .setPayload(job.getPayload())
                            .addAllFiles(job.getFilesList()))));
  }

  /** See {@link ResourceProvider#update}. */
  void update(List<String> released, List<Backlog.Demand> wanted) {
    demand = wanted;
    released.forEach(seats::release);
  }

  void attached(String worker) {
    seats.attached(worker);
  }

  /** The first report on a line. Says whether the node is admitted. */
  boolean join(Peer line, NodeReport report) {
    String refusal = refusalOf(report);
    if (!refusal.isEmpty() || !dismissal.isEmpty()) {
      line.send(
          FromMaster.newBuilder()
              .setNodeOrders(NodeOrders.newBuilder().setRefusal(refusal).setDismissal(dismissal))
              .build());
      return false;
    }
    KnownNode earlier = nodes.get(report.getNode());
    if (earlier != null && isAnother(earlier, report)) {
      lose(earlier, "came back without its data");
    }
    KnownNode node = expect(report.getNode());
    if (node.line != null) {
      node.line.hangUp();
    }
    node.line = null;
    node.report = report;
    tellAll(NodeOrders.newBuilder().addPeers(node.certificate()));
    node.line = line;
    node.beatsAway = 0;
    NodeOrders.Builder welcome = NodeOrders.newBuilder().setLiveJobs(liveJobs);
    nodes.values().stream()
        .filter(KnownNode::hasReported)
        .forEach(peer -> welcome.addPeers(peer.certificate()));
    node.seats.forEach(
        (worker, seat) -> {
          seat.underWay = false;
          if (seat.released) {
            welcome.addStops(worker);
          }
        });
    node.order(welcome);
    master.nodesCounted(nodes.size());
    LOG.info("The node {} has joined, with {} slots", node.name, report.getSlots());
    return true;
  }

  private String refusalOf(NodeReport report) {
    KnownNode namesake = nodes.get(report.getNode());
    if (report.getNode().isEmpty() || report.getIdentity().isEmpty() || report.getSlots() < 1) {
      return "a node needs a name, an identity and a slot";
    }
    if (requiresTls && report.getCertificate().isEmpty()) {
      return "the session uses TLS, so a node needs a key store too";
    }
    return namesake != null && namesake.line != null && isAnother(namesake, report)
        ? "another node is already named " + report.getNode()
        : "";
  }

  private static boolean isAnother(KnownNode node, NodeReport report) {
    return node.hasReported() && !node.report.getIdentity().equals(report.getIdentity());
  }

  /** Any report on a line that has joined, the first included. */
  void hear(Peer line, NodeReport report) {
    KnownNode node = nodes.get(report.getNode());
    if (node == null || !line.equals(node.line)) {
      return;
    }
    seats.hear(node, report.getWorkersList(), beats);
    if (report.getLeaving()) {
      lose(node, "has left");
      line.hangUp();
    }
  }

  void lineEnded(Peer line) {
    for (KnownNode node : nodes.values()) {
      if (line.equals(node.line)) {
        node.line = null;
      }
    }
  }

  /** Beats are counted, not seconds, so a master that wakes from a freeze loses no node for it. */
  void beat() {
    beats++;
    for (KnownNode node : List.copyOf(nodes.values())) {
      node.failedStarts.values().removeIf(failure -> beats - failure > FAILED_START_BEATS);
      node.beatsAway += node.line == null ? 1 : 0;
      if (node.hasStayedAway()) {
        lose(node, "has stayed away");
      }
    }
  }

  private void lose(KnownNode node, String what) {
    LOG.info("The node {} {}", node.name, what);
    // The workers first, or the output would be made again by those on this very node.
    seats.vacate(node, "is on a node that " + what);
    master.nodeLost(node.name);
    nodes.remove(node.name);
    master.nodesCounted(nodes.size());
    tellAll(NodeOrders.newBuilder().addDepartedPeers(node.name));
  }

  /** Tells each node to exit, also those that come later. */
  void dismiss(String reason) {
    dismissal = reason;
    tellAll(NodeOrders.newBuilder().setDismissal(reason));
  }

  private void tellAll(NodeOrders.Builder orders) {
    nodes.values().forEach(node -> node.order(orders));
  }
}

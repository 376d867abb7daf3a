package dev.reprise.engine.standalone;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.protobuf.MessageLite;
import dev.reprise.decide.Backlog;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.engine.wire.Peer;
import dev.reprise.engine.wire.Wire;
import dev.reprise.proto.Command;
import dev.reprise.proto.FromMaster;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.LiveJobs;
import dev.reprise.proto.NodeOrders;
import dev.reprise.proto.NodeReport;
import dev.reprise.proto.NodeWorker;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.RecordExit;
import dev.reprise.proto.RecordLaunch;
import dev.reprise.proto.WorkerOrder;
import dev.reprise.recovery.Rendezvous;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class NodeLedgerTest {
  private static final String POOL = "pool";

  private final List<Command> news = new ArrayList<>();
  private final NodeLedger ledger =
      new NodeLedger(
          new ResourceProvider.Context(
              new Rendezvous.Address(2, "master", 1), List.of(), news::add, null),
          false);

  /** One line of a node, and all the orders that have come on it. */
  private final class Node implements Peer {
    final NodeReport self;
    final NodeOrders.Builder orders = NodeOrders.newBuilder();
    final boolean admitted;

    Node(String name, int slots, NodeWorker... workers) {
      this(name, "data of " + name, slots, workers);
    }

    Node(String name, String identity, int slots, NodeWorker... workers) {
      self = NodeReport.newBuilder().setNode(name).setIdentity(identity).setSlots(slots).build();
      admitted = ledger.join(this, self);
      report(workers);
    }

    void report(NodeWorker... workers) {
      ledger.hear(this, self.toBuilder().addAllWorkers(List.of(workers)).build());
    }

    List<String> launches() {
      return orders.getLaunchesList().stream().map(WorkerOrder::getWorker).toList();
    }

    @Override
    public void send(MessageLite message) {
      orders.mergeFrom(((FromMaster) message).getNodeOrders());
    }

    @Override
    public void hangUp() {}
  }

  private static NodeWorker alive(String id) {
    return NodeWorker.newBuilder().setWorker(id).setPool(POOL).build();
  }

  private static NodeWorker crashed(String id) {
    return alive(id).toBuilder().setExitReason("crashed").setBlamesAttempts(true).build();
  }

  private void want(int workers, Set<String> blacklist, String... released) {
    PoolSpec pool = PoolSpec.newBuilder().setName(POOL).build();
    ledger.update(
        List.of(released),
        List.of(new Backlog.Demand(JobSpec.getDefaultInstance(), pool, workers, blacklist)));
    review();
  }

  private void review(RecordLaunch... journalled) {
    ledger.review(new Survey(LiveJobs.getDefaultInstance(), Map.of(), List.of(journalled)));
  }

  private static RecordLaunch journalled(String worker, String node) {
    return RecordLaunch.newBuilder().setWorker(worker).setNode(node).setPool(POOL).build();
  }

  private void beats(int count) {
    for (int beat = 0; beat < count; beat++) {
      ledger.beat();
    }
  }

  private List<RecordExit> exits() {
    return news.stream().filter(Command::hasRecordExit).map(Command::getRecordExit).toList();
  }

  private List<String> lostNodes() {
    return news.stream()
        .filter(Command::hasRecordNodeLoss)
        .map(command -> command.getRecordNodeLoss().getNode())
        .toList();
  }

  @Test
  void workersAreSpreadBySlotsAndKeptOffTheBlacklist() {
    Node small = new Node("small", 2);
    Node large = new Node("large", 4);
    Node shunned = new Node("shunned", 4);

    want(3, Set.of("shunned"));
    assertThat(small.launches()).hasSize(1);
    assertThat(large.launches()).hasSize(2);

    want(100, Set.of("shunned"));
    assertThat(small.launches()).hasSize(2);
    assertThat(large.launches()).hasSize(4).doesNotContainAnyElementsOf(small.launches());
    assertThat(shunned.launches()).isEmpty();
    assertThat(ledger.room()).isEqualTo(10);
  }

  @Test
  void aReleasedWorkerKeepsItsSlotUntilItIsDeadAndIsDroppedWhenThatIsStored() {
    Node node = new Node("a", 1);
    want(1, Set.of());
    node.report(alive("worker-2-1"));

    want(1, Set.of(), "worker-2-1");
    assertThat(node.orders.getStopsList()).containsExactly("worker-2-1");
    assertThat(node.launches()).hasSize(1);

    node.report(crashed("worker-2-1"));
    node.report(crashed("worker-2-1"));
    assertThat(exits()).extracting(RecordExit::getProvesDeath).containsExactly(true);
    assertThat(node.orders.getDropsList()).isEmpty();

    want(1, Set.of(), "worker-2-1");
    assertThat(node.orders.getDropsList()).containsExactly("worker-2-1");
    assertThat(node.launches()).containsExactly("worker-2-1", "worker-2-2");
  }

  @Test
  void anOrderThatALineLostIsNotGivenAgain() {
    Node node = new Node("a", 1);
    want(1, Set.of());
    node.report();
    assertThat(exits()).as("the report crossed the order").isEmpty();

    Node again = new Node("a", 1);
    assertThat(exits()).extracting(RecordExit::getWorker).containsExactly("worker-2-1");
    want(1, Set.of(), "worker-2-1");
    assertThat(again.launches()).containsExactly("worker-2-2");
  }

  @Test
  void aNewMasterCountsAnEarlierOnesWorkersBeforeTheirNodeIsBack() {
    review(journalled("worker-1-1", "late"));
    Node early = new Node("early", 2, alive("worker-1-2"));
    want(2, Set.of());
    beats(Wire.SILENT_BEATS);
    Node late = new Node("late", 2, alive("worker-1-1"));
    beats(100);
    review();

    assertThat(early.launches()).isEmpty();
    assertThat(late.launches()).isEmpty();
    assertThat(exits()).isEmpty();
    assertThat(lostNodes()).isEmpty();
  }

  @Test
  void aNodeThatStaysAwayIsLostWithoutProofOrBlame() {
    review(journalled("worker-1-1", "never back"));
    ledger.expect("only output");
    ledger.lineEnded(new Node("dropped", 1, alive("worker-1-2")));
    Node present = new Node("present", 1);

    beats(Wire.SILENT_BEATS + 1);

    assertThat(lostNodes()).containsExactly("never back", "only output", "dropped");
    assertThat(exits())
        .extracting(
            RecordExit::getWorker, RecordExit::getProvesDeath, RecordExit::getBlamesAttempts)
        .containsExactly(tuple("worker-1-1", false, false), tuple("worker-1-2", false, false));
    assertThat(news.get(news.size() - 1).getCountNodes().getNodes()).isEqualTo(1);
    assertThat(present.orders.getDepartedPeersList()).contains("dropped");
    assertThat(ledger.room()).isEqualTo(1);
  }

  @Test
  void aNameIsOneNodesAtATime() {
    Node first = new Node("a", 1);
    Node namesake = new Node("a", "other data", 1);
    assertThat(namesake.orders.getRefusal()).contains("already named a");

    ledger.lineEnded(first);
    assertThat(new Node("a", "other data", 1).admitted).isTrue();
    assertThat(lostNodes()).containsExactly("a");
  }

  @Test
  void aNodeThatCannotStartWorkersComesLastAndIsNotHammered() {
    Node broken = new Node("broken", 4);
    Node sound = new Node("sound", 2);
    want(2, Set.of());
    broken.report(crashed("worker-2-1"));
    beats(1);

    want(2, Set.of(), "worker-2-1");
    assertThat(sound.launches()).hasSize(2);

    want(3, Set.of());
    broken.report(crashed("worker-2-4"));
    want(3, Set.of(), "worker-2-4");
    assertThat(broken.launches()).containsExactly("worker-2-1", "worker-2-4");
  }
}

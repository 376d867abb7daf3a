package dev.reprise.engine;

import dev.reprise.decide.Backlog;
import dev.reprise.engine.wire.Peer;
import dev.reprise.proto.Command;
import dev.reprise.proto.CountNodes;
import dev.reprise.proto.RecordExit;
import dev.reprise.proto.RecordLaunch;
import dev.reprise.proto.RecordNodeLoss;
import dev.reprise.proto.RefusePool;
import dev.reprise.proto.RetireWorker;
import dev.reprise.proto.WorkerReport;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Where workers come from. Nothing here may block but {@link #start} and {@link #close}. */
public interface ResourceProvider extends AutoCloseable {
  /**
   * What a provider needs of its master.
   *
   * @param knownWorkers those that the journal shows as alive
   * @param news takes RecordLaunch, also for each survivor of an earlier master; RecordExit;
   *     RecordNodeLoss; RetireWorker; CountNodes; and RefusePool
   * @param lines takes what a worker in this process says, with the line for its orders
   */
  record Context(
      Rendezvous.Address address,
      List<String> knownWorkers,
      Consumer<Command> news,
      BiConsumer<Command, Peer> lines) {
    /** Says that a worker is on its way, under an id that no other has had. */
    public void launched(String worker, String node, String pool) {
      launched(RecordLaunch.newBuilder().setWorker(worker).setNode(node).setPool(pool));
    }

    public void launched(RecordLaunch.Builder launch) {
      news.accept(Command.newBuilder().setRecordLaunch(launch).build());
    }

    /** Asks that the worker get no more work. */
    public void wantedBack(String worker, String reason) {
      news.accept(
          Command.newBuilder()
              .setRetireWorker(RetireWorker.newBuilder().setWorker(worker).setReason(reason))
              .build());
    }

    /** With more than one node, a twin shuns that of its straggler. */
    public void nodesCounted(int nodes) {
      news.accept(
          Command.newBuilder().setCountNodes(CountNodes.newBuilder().setNodes(nodes)).build());
    }

    /**
     * Says that a worker is gone.
     *
     * @param provesDeath false if it is only out of reach, and might still commit
     * @param blamesAttempts whether those that it ran count as failed
     */
    public void exited(String worker, String reason, boolean provesDeath, boolean blamesAttempts) {
      news.accept(
          Command.newBuilder()
              .setRecordExit(
                  RecordExit.newBuilder()
                      .setWorker(worker)
                      .setReason(reason)
                      .setProvesDeath(provesDeath)
                      .setBlamesAttempts(blamesAttempts))
              .build());
    }

    /** Says that the outputs which lived on the node are gone. */
    public void nodeLost(String node) {
      news.accept(
          Command.newBuilder()
              .setRecordNodeLoss(RecordNodeLoss.newBuilder().setNode(node))
              .build());
    }

    /** Fails the jobs that need this pool. */
    public void refuse(String pool, String reason) {
      news.accept(
          Command.newBuilder()
              .setRefusePool(RefusePool.newBuilder().setPool(pool).setReason(reason))
              .build());
    }
  }

  /** Reports each of the known workers as launched or as exited, now or soon. */
  void start(Context context) throws IOException;

  /**
   * Ends and forgets the released workers, then launches what each pool lacks. A worker counts
   * towards its pool until it is released, even if it has exited, so that provider and master
   * agree.
   */
  void update(List<String> released, List<Backlog.Demand> demand);

  /**
   * How many workers it could have just now, with those that it has. Called often, on any thread.
   */
  default int room() {
    return Integer.MAX_VALUE;
  }

  /** The worker has started, and is ready for work. */
  default void attached(String worker) {}

  /** A report says how many cores of its worker's machine are idle. */
  default void measured(WorkerReport report) {}

  @Override
  void close();
}

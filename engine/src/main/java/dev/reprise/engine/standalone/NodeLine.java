package dev.reprise.engine.standalone;

import dev.reprise.decide.Backlog;
import dev.reprise.engine.RefusedException;
import dev.reprise.engine.local.LocalWorkers;
import dev.reprise.engine.rest.Http;
import dev.reprise.engine.wire.Peer;
import dev.reprise.engine.wire.Wire;
import dev.reprise.engine.worker.Dialler;
import dev.reprise.engine.worker.WorkerFiles;
import dev.reprise.proto.FromMaster;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.NodeOrders;
import dev.reprise.proto.NodeReport;
import dev.reprise.proto.ToMaster;
import dev.reprise.proto.WorkerOrder;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A node's dealings with its masters: what it reports, and whose orders it obeys. */
final class NodeLine implements Dialler.Party {
  /** What orders act on. */
  record Parts(
      NodeWorkers workers,
      NodeKind kind,
      WorkerFiles files,
      NodeLogs logs,
      Path peers,
      MasterLookout lookout) {}

  private static final long FAREWELL_MILLIS = 2_000;

  private final NodeReport self;
  private final Parts parts;
  private final Duration patience;
  private final ScheduledExecutorService thread;
  private final Consumer<String> narrator;
  private final CompletableFuture<String> ended = new CompletableFuture<>();
  private volatile CompletableFuture<Void> hungUp = new CompletableFuture<>();
  // These belong to the thread.
  private @Nullable Peer master;
  private @Nullable String unannounced;
  private long highestEpoch;
  private long beatsAlone;

  NodeLine(
      NodeReport self,
      Parts parts,
      Duration patience,
      ScheduledExecutorService thread,
      Consumer<String> narrator) {
    this.self = self;
    this.parts = parts;
    this.patience = patience;
    this.thread = thread;
    this.narrator = narrator;
  }

  void start() {
    long beat = Wire.BEAT.toMillis();
    var unused = thread.scheduleWithFixedDelay(this::beat, beat, beat, TimeUnit.MILLISECONDS);
  }

  /** Yields the reason when the session has ended, and fails if the node cannot go on. */
  CompletableFuture<String> ended() {
    return ended;
  }

  void fail(String reason) {
    ended.completeExceptionally(new RefusedException(reason));
  }

  private void beat() {
    beatsAlone = master == null ? beatsAlone + 1 : 0;
    if (beatsAlone > patience.dividedBy(Wire.BEAT)) {
      String cause = parts.lookout().lastFailure();
      fail(
          "the node has had no master for "
              + patience.toSeconds()
              + " s"
              + (cause.isEmpty() ? "" : ": " + cause));
    }
  }

  @Override
  public void attach(Peer line, Rendezvous.Address dialled, long epoch) {
    // A master may be restarted on the port of the one before.
    Rendezvous.Address address =
        new Rendezvous.Address(
            epoch, dialled.host(), dialled.port(), dialled.webPort(), dialled.certificate());
    onThread(
        () -> {
          if (epoch < highestEpoch) {
            line.hangUp();
            return;
          }
          highestEpoch = epoch;
          master = line;
          hungUp = new CompletableFuture<>();
          unannounced = Http.urlOf(address);
          parts.files().masterIsAt(address);
          report();
          parts.lookout().note(address);
        });
  }

  @Override
  public void detach(Peer line) {
    hungUp.complete(null);
    onThread(
        () -> {
          if (line.equals(master)) {
            master = null;
            if (!ended.isDone()) {
              narrator.accept("The line to the master has ended; looking for a master.");
            }
          }
        });
  }

  @Override
  public void hear(Peer line, FromMaster message) {
    if (message.hasLogRequest()) {
      onThread(
          () ->
              line.send(
                  ToMaster.newBuilder()
                      .setLogTail(parts.logs().read(message.getLogRequest()))
                      .build()));
    } else if (message.hasNodeOrders()) {
      onThread(
          () -> {
            if (line.equals(master)) {
              obey(message.getNodeOrders());
            }
          });
    }
  }

  private void obey(NodeOrders orders) throws IOException {
    if (!orders.getRefusal().isEmpty()) {
      fail("the master refuses this node: " + orders.getRefusal());
    } else if (!orders.getDismissal().isEmpty()) {
      ended.complete(orders.getDismissal());
    } else if (unannounced != null) {
      narrator.accept(
          "The node " + self.getNode() + " has joined the master at " + unannounced + ".");
      unannounced = null;
    }
    orders.getStopsList().forEach(parts.workers()::stop);
    orders.getDropsList().forEach(parts.workers()::drop);
    for (WorkerOrder order : orders.getLaunchesList()) {
      parts.workers().launch(order, self.getNode(), this::prepare);
    }
    if (orders.getLaunchesCount() > 0) {
      report();
    }
    if (orders.hasLiveJobs()) {
      parts.files().hear(orders.getLiveJobs());
    }
    Peers.update(parts.peers(), orders);
  }

  private LocalWorkers.Jvm prepare(WorkerOrder order, Path home) throws IOException {
    JobSpec job = order.getJob();
    return parts
        .kind()
        .prepare(
            new Backlog.Demand(job, order.getPool(), 1, Set.of()),
            parts.files().folderOf(job.getId(), order.getJobPosition(), job.getFilesList()),
            home);
  }

  /** A line loses nothing but by ending, so there is a report only when something has changed. */
  void report() {
    send(self.toBuilder());
  }

  private void send(NodeReport.Builder report) {
    if (master != null) {
      master.send(
          ToMaster.newBuilder().setNodeReport(report.addAllWorkers(parts.workers().all())).build());
    }
  }

  /** Call it when the thread has ended. The master hangs up when it has heard. */
  void leave() {
    if (master != null) {
      send(self.toBuilder().setLeaving(true));
      hungUp.completeOnTimeout(null, FAREWELL_MILLIS, TimeUnit.MILLISECONDS).join();
    }
  }

  /** A node that cannot write to its own folder is of no use to its session. */
  private void onThread(NodeAgent.Step step) {
    thread.execute(
        () -> {
          try {
            step.run();
          } catch (IOException | RuntimeException e) {
            LoggerFactory.getLogger(NodeLine.class).debug("The node gives up", e);
            fail("the node cannot go on: " + e);
          }
        });
  }
}

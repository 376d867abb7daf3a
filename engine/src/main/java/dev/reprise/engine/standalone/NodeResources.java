package dev.reprise.engine.standalone;

import static java.util.Objects.requireNonNull;

import dev.reprise.decide.Backlog;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.engine.Services;
import dev.reprise.engine.WorkerLogs;
import dev.reprise.engine.master.Desk;
import dev.reprise.engine.master.Endpoint;
import dev.reprise.engine.master.MasterLoop;
import dev.reprise.engine.master.NodeReception;
import dev.reprise.engine.wire.Peer;
import dev.reprise.engine.wire.Wire;
import dev.reprise.proto.FromMaster;
import dev.reprise.proto.LogRequest;
import dev.reprise.proto.LogTail;
import dev.reprise.proto.ToMaster;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/** Provides workers on the nodes that dial a standalone master, and reads their logs there. */
public final class NodeResources implements ResourceProvider, NodeReception, WorkerLogs {
  private static final Duration ANSWER_TIME = Wire.BEAT.multipliedBy(Wire.SILENT_BEATS);
  private static final Duration FAREWELL_TIME = Duration.ofSeconds(5);

  private final Services services = new Services();
  private final ScheduledExecutorService thread = services.thread("nodes");
  private final CompletableFuture<Void> ready = new CompletableFuture<>();
  private final CompletableFuture<Void> deserted = new CompletableFuture<>();
  private final Map<Long, CompletableFuture<LogTail>> logRequests = new ConcurrentHashMap<>();
  private final AtomicLong lastLogRequest = new AtomicLong();
  private volatile @Nullable MasterLoop loop;
  private volatile @Nullable NodeLedger ledger;
  private volatile boolean requiresTls;
  private volatile boolean dismissed;
  private volatile int room;
  // Belongs to the thread, as what is in the ledger does.
  private boolean surveying;

  @Override
  public Desk open(MasterLoop loop, Endpoint endpoint) {
    this.loop = loop;
    requiresTls = endpoint.tls() != null;
    return NodeVisit::new;
  }

  @Override
  public void start(Context context) {
    ledger = new NodeLedger(context, requiresTls);
    room = context.knownWorkers().size();
    var unused =
        requireNonNull(loop)
            .inspect(Survey::nodesWithOutput)
            .thenAccept(names -> change(nodes -> names.forEach(nodes::expect)));
    thread.execute(this::survey);
    long beat = Wire.BEAT.toMillis();
    var unusedToo = thread.scheduleWithFixedDelay(this::beat, beat, beat, TimeUnit.MILLISECONDS);
  }

  private void beat() {
    change(NodeLedger::beat);
    survey();
  }

  /** Workers are launched only after a survey, which also counts those of earlier masters. */
  private void survey() {
    if (!surveying) {
      surveying = true;
      var unused =
          requireNonNull(loop)
              .inspect(Survey::of)
              .thenAcceptAsync(
                  found -> {
                    surveying = false;
                    apply(nodes -> nodes.review(found));
                    ready.complete(null);
                  },
                  thread);
    }
  }

  private void change(Consumer<NodeLedger> change) {
    thread.execute(() -> apply(change));
  }

  private void apply(Consumer<NodeLedger> change) {
    NodeLedger nodes = requireNonNull(ledger);
    try {
      change.accept(nodes);
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(NodeResources.class).error("Could not keep track of the nodes", e);
    }
    room = ready.isDone() ? nodes.room() : Math.max(room, nodes.room());
    if (dismissed && !nodes.hasLines()) {
      deserted.complete(null);
    }
  }

  private void changeAndLaunch(Consumer<NodeLedger> change) {
    apply(change);
    if (requireNonNull(ledger).canLaunch()) {
      survey();
    }
  }

  @Override
  public void update(List<String> released, List<Backlog.Demand> demand) {
    thread.execute(() -> changeAndLaunch(nodes -> nodes.update(released, demand)));
  }

  @Override
  public int room() {
    return room;
  }

  @Override
  public void attached(String worker) {
    change(nodes -> nodes.attached(worker));
  }

  @Override
  public @Nullable String read(String worker, String node, String file, int maxBytes)
      throws IOException {
    long id = lastLogRequest.incrementAndGet();
    LogRequest request =
        LogRequest.newBuilder()
            .setId(id)
            .setWorker(worker)
            .setFile(file)
            .setMaxBytes(maxBytes)
            .build();
    CompletableFuture<LogTail> answer = new CompletableFuture<>();
    logRequests.put(id, answer);
    change(
        nodes -> {
          Peer line = nodes.lineTo(node);
          if (line == null) {
            answer.complete(LogTail.newBuilder().setFailure("it is not connected").build());
          } else {
            line.send(FromMaster.newBuilder().setLogRequest(request).build());
          }
        });
    try {
      LogTail tail =
          Services.await(
              answer.completeOnTimeout(
                  LogTail.newBuilder().setFailure("it does not answer").build(),
                  ANSWER_TIME.toMillis(),
                  TimeUnit.MILLISECONDS));
      if (tail.hasFailure()) {
        throw new IOException(
            "cannot read the logs on the node " + node + ": " + tail.getFailure());
      }
      return tail.hasText() ? tail.getText().toStringUtf8() : null;
    } finally {
      logRequests.remove(id);
    }
  }

  /** For a session that has ended: tells its nodes to exit, and gives them a moment to do so. */
  public void dismiss(String reason) {
    change(
        nodes -> {
          dismissed = true;
          nodes.dismiss(reason);
        });
    deserted.completeOnTimeout(null, FAREWELL_TIME.toMillis(), TimeUnit.MILLISECONDS).join();
  }

  /** Leaves the nodes and their workers to the next master. */
  @Override
  public void close() {
    services.close();
  }

  /** One node's line. */
  private final class NodeVisit implements Desk.Visit {
    private final Peer line;
    // These belong to the thread.
    private boolean joined;
    private boolean ended;

    NodeVisit(Peer line) {
      this.line = line;
    }

    @Override
    public Mono<Void> handle(ToMaster message) {
      if (message.hasLogTail()) {
        CompletableFuture<LogTail> answer = logRequests.get(message.getLogTail().getId());
        if (answer != null) {
          answer.complete(message.getLogTail());
        }
        return Mono.empty();
      }
      return Mono.fromFuture(
          ready.thenRunAsync(() -> changeAndLaunch(nodes -> hear(nodes, message)), thread), true);
    }

    private void hear(NodeLedger nodes, ToMaster message) {
      joined = joined || (!ended && nodes.join(line, message.getNodeReport()));
      if (joined) {
        nodes.hear(line, message.getNodeReport());
      }
    }

    @Override
    public void end() {
      var unused =
          ready.thenRun(
              () ->
                  change(
                      nodes -> {
                        ended = true;
                        nodes.lineEnded(line);
                      }));
    }
  }
}

package dev.reprise.yarn;

import dev.reprise.decide.Backlog;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.engine.Services;
import dev.reprise.proto.WorkerReport;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.exceptions.InvalidLabelResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/** Provides workers as YARN containers, from the one thread that talks to the ResourceManager. */
public final class YarnResources implements ResourceProvider {
  private static final Logger LOG = LoggerFactory.getLogger(YarnResources.class);

  /**
   * YARN has no way to push a grant, so it is asked often just after something has changed, and
   * ever more rarely, down to the usual heartbeat.
   */
  private static final long MIN_PAUSE_MILLIS = 10;

  private static final long MAX_PAUSE_MILLIS = 1_000;

  private final Registration registration;
  private final Duration patience;
  private final WorkerLauncher launcher;
  private final BlockingQueue<Consumer<Allocator>> news = new LinkedBlockingQueue<>();
  private final CompletableFuture<Void> failure = new CompletableFuture<>();
  private volatile Supplier<CompletableFuture<Float>> progressSource =
      () -> CompletableFuture.completedFuture(0f);
  private volatile boolean closed;
  private volatile int room = Integer.MAX_VALUE;

  // These belong to the thread.
  private CompletableFuture<Float> nextProgress = CompletableFuture.completedFuture(0f);
  private float progress;
  private long lastChange = System.nanoTime();

  public YarnResources(
      Registration registration, WorkerSupply supply, WorkerContexts contexts, Configuration conf) {
    this.registration = registration;
    this.patience = supply.patienceWithYarn();
    this.launcher = new WorkerLauncher(contexts, conf);
  }

  void reportProgressFrom(Supplier<CompletableFuture<Float>> source) {
    progressSource = source;
  }

  /** Fails when YARN has disowned this attempt, or has been out of reach for too long. */
  public <T> Mono<T> failure() {
    return Mono.fromFuture(failure, true).then(Mono.never());
  }

  @Override
  public void start(Context master) throws IOException {
    Allocator allocator = new Allocator(master, registration, launcher);
    Services.daemon("allocator", () -> run(allocator)).start();
  }

  @Override
  public void update(List<String> released, List<Backlog.Demand> demand) {
    news.add(allocator -> allocator.update(released, demand));
  }

  @Override
  public int room() {
    return room;
  }

  @Override
  public void attached(String worker) {
    news.add(allocator -> allocator.attached(worker));
  }

  @Override
  public void measured(WorkerReport report) {
    news.add(allocator -> allocator.measured(report));
  }

  /** Leaves the containers running, for the next attempt or for YARN to stop. */
  @Override
  public void close() {
    closed = true;
  }

  private void run(Allocator allocator) {
    try {
      while (!closed) {
        try {
          AllocateResponse response = heartbeat();
          if (!response.getAllocatedContainers().isEmpty()) {
            lastChange = System.nanoTime();
          }
          allocator.read(response);
          room = allocator.room(response.getAvailableResources());
        } catch (InvalidLabelResourceRequestException e) {
          allocator.refuseLabelled(e);
        }
        awaitReasonToAsk(allocator);
      }
    } catch (Throwable e) {
      failure.completeExceptionally(e);
    }
  }

  /**
   * Goes on after YARN's own client has given up, as Hadoop's master does. Attempts run on
   * meanwhile.
   */
  private AllocateResponse heartbeat() throws IOException, YarnException, InterruptedException {
    long deadline = 0;
    for (boolean first = true; ; first = false) {
      try {
        return registration.allocate(progress());
      } catch (IOException | YarnRuntimeException e) {
        // The second comes from a ResourceManager that is stopped in the middle of the call.
        deadline = first ? System.nanoTime() + patience.toNanos() : deadline;
        if (e instanceof SecretManager.InvalidToken
            || closed
            || System.nanoTime() - deadline >= 0) {
          throw e;
        }
        LOG.warn("The ResourceManager is out of reach: {}", e.toString());
        Thread.sleep(MAX_PAUSE_MILLIS);
      }
    }
  }

  /** Never waits for the master's loop, since heartbeats must go on through a stall. */
  private float progress() {
    if (nextProgress.isDone()) {
      progress = nextProgress.exceptionally(stopped -> progress).join();
      nextProgress = progressSource.get();
    }
    return progress;
  }

  private void awaitReasonToAsk(Allocator allocator) throws InterruptedException {
    long quiet = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastChange);
    long pause = Math.max(MIN_PAUSE_MILLIS, Math.min(MAX_PAUSE_MILLIS, quiet / 8));
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(pause);
    Consumer<Allocator> next = news.poll();
    while (true) {
      for (; next != null; next = news.poll()) {
        next.accept(allocator);
      }
      if (allocator.act()) {
        lastChange = System.nanoTime();
        return;
      }
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        return;
      }
      next = news.poll(left, TimeUnit.NANOSECONDS);
    }
  }
}

package dev.reprise.engine.worker;

import com.google.protobuf.ByteString;
import dev.reprise.engine.NoRetryException;
import dev.reprise.engine.TaskContext;
import dev.reprise.engine.TaskFailure;
import dev.reprise.engine.TaskRunner;
import dev.reprise.proto.LiveJobs;
import dev.reprise.state.Events;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one worker's attempts: each on a new thread or, where its runner allows, one after another
 * on a kept one.
 */
public final class AttemptThreads {
  private static final Logger LOG = LoggerFactory.getLogger(AttemptThreads.class);
  private static final long MAX_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private record Queued(HeldAttempt attempt, TaskRunner runner, long since) {}

  private final Runners runners = new Runners();
  private final JobLoaders loaders = new JobLoaders();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final String name;
  private final BlockingQueue<Queued> queue = new LinkedBlockingQueue<>();
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
  private final Appetite appetite = new Appetite();
  private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
  private boolean hasKeptThread;
  private volatile boolean hasOwnThread;
  private volatile boolean cancelled;

  /** The name is the kept thread's. */
  public AttemptThreads(String name) {
    this.name = name;
  }

  public Collection<TaskRunner> runners() {
    return runners.all();
  }

  ClassLoader classesOf(TaskContext attempt) throws IOException {
    return loaders.of(attempt);
  }

  /** Lets go of the classes of ended jobs. */
  public void sweep(LiveJobs live) {
    loaders.keepOnly(live);
  }

  /** Returns at once. */
  public synchronized void run(HeldAttempt attempt) {
    if (cancelled) {
      return;
    }
    attempt.runOn(this);
    TaskRunner runner = runners.builtIn(attempt.launch().getRunner());
    if (runner == null || !runner.sharesThread()) {
      hasOwnThread = true;
      start(Events.describe(attempt.launch().getAttempt()), () -> runToEnd(attempt, runner, false));
      return;
    }
    hasOwnThread = false;
    queue.add(new Queued(attempt, runner, System.nanoTime()));
    if (!hasKeptThread) {
      hasKeptThread = true;
      start(name, this::runQueue);
    }
  }

  private void start(String threadName, Runnable work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } finally {
                threads.remove(Thread.currentThread());
                endIfDue();
              }
            },
            threadName);
    // User code expects the threads that it starts to be like those that a main thread starts.
    thread.setDaemon(false);
    thread.setContextClassLoader(loader);
    threads.add(thread);
    thread.start();
  }

  private void runQueue() {
    while (!cancelled) {
      try {
        Queued next = queue.take();
        runToEnd(next.attempt(), next.runner(), true);
        Thread.currentThread().setContextClassLoader(loader);
      } catch (InterruptedException e) {
        // By a cancellation, or by the attempt before.
      }
    }
  }

  private void runToEnd(HeldAttempt attempt, @Nullable TaskRunner builtIn, boolean isQueued) {
    try {
      long start = System.nanoTime();
      ByteString result = (builtIn != null ? builtIn : runners.broughtBy(attempt)).run(attempt);
      if (cancelled) {
        return;
      }
      if (!isQueued) {
        attempt.succeed(result);
        return;
      }
      appetite.note(attempt.launch().getAttempt(), System.nanoTime() - start);
      attempt.succeedBefore(queue.size(), result, appetite);

    } catch (Throwable e) {
      // What a cancelled attempt throws is no fault of its task.
      if (!cancelled) {
        fail(attempt, e);
      }
    }
  }

  private static void fail(HeldAttempt attempt, Throwable failure) {
    boolean isFinal = failure instanceof NoRetryException;
    if (!(failure instanceof TaskFailure)) {
      LOG.warn("The attempt failed", failure);
      attempt.retireWorker("an attempt failed");
    }
    attempt.fail(
        isFinal || failure instanceof TaskFailure
            ? String.valueOf(failure.getMessage())
            : WorkerProcess.stackTrace(failure),
        isFinal);
  }

  /**
   * Call it before each beat. Those behind a task that has turned out slow are better off
   * elsewhere.
   */
  public void giveBackWaiting() {
    Queued first = queue.peek();
    if (first != null && System.nanoTime() - first.since() > MAX_WAIT_NANOS) {
      List<Queued> waiting = new ArrayList<>();
      queue.drainTo(waiting);
      waiting.forEach(queued -> queued.attempt().giveBack());
    }
  }

  public boolean isCancelled() {
    return cancelled;
  }

  /** Whether its attempts are of a kind that looks out for a cancellation. */
  boolean mayHeedCancellation() {
    return !hasOwnThread;
  }

  /** No attempt starts or reports after this. */
  public void cancel() {
    synchronized (this) {
      cancelled = true;
      queue.clear();
      threads.forEach(Thread::interrupt);
    }
    endIfDue();
  }

  private void endIfDue() {
    if (cancelled && threads.isEmpty()) {
      ended.complete(null);
    }
  }

  /** Completes when it has been cancelled and no attempt can act any more. */
  public CompletableFuture<Void> ended() {
    return ended;
  }

  /** After a cancellation, says whether all its threads have ended in time. */
  public boolean awaitEnd(Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    try {
      for (Thread thread : List.copyOf(threads)) {
        TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return threads.isEmpty();
  }
}

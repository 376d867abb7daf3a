package dev.reprise.engine;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** What has been started, so that it is stopped in reverse, and each even if another fails. */
public final class Services implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Services.class);

  /** For work that comes after the end, so that nobody waits for it for ever. */
  private static final RejectedExecutionHandler RUN_AT_ONCE = (late, executor) -> late.run();

  private final Deque<AutoCloseable> started = new ConcurrentLinkedDeque<>();

  public <T extends AutoCloseable> T add(T service) {
    started.push(service);
    return service;
  }

  public void onClose(AutoCloseable action) {
    started.push(action);
  }

  /** One thread, which never keeps the JVM alive and finishes its queue when stopped. */
  public ScheduledExecutorService thread(String name) {
    ScheduledThreadPoolExecutor executor =
        new ScheduledThreadPoolExecutor(
            1, task -> daemon(name, task), new ThreadPoolExecutor.DiscardPolicy());
    executor.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    return stoppedOnClose(executor);
  }

  /** Likewise, but up to so many, which end when they have long had no work. */
  public ExecutorService threads(String name, int count) {
    ThreadPoolExecutor executor =
        new ThreadPoolExecutor(
            count,
            count,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            task -> daemon(name, task),
            RUN_AT_ONCE);
    executor.allowCoreThreadTimeOut(true);
    return stoppedOnClose(executor);
  }

  /** As many threads as there is work for, which may block. */
  public Scheduler elastic(String name) {
    return Schedulers.fromExecutor(
        stoppedOnClose(
            new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                10,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                task -> daemon(name, task),
                RUN_AT_ONCE)),
        true);
  }

  private <T extends ExecutorService> T stoppedOnClose(T executor) {
    onClose(
        () -> {
          executor.shutdown();
          if (!executor.awaitTermination(10, TimeUnit.SECONDS)) {
            executor.shutdownNow();
          }
        });
    return executor;
  }

  public static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(task, "reprise-" + name);
    thread.setDaemon(true);
    return thread;
  }

  /** Starts slow work on a thread of its own, to overlap it with the rest of a start. */
  public static <T> Future<T> inBackground(String name, Callable<T> work) {
    FutureTask<T> result = new FutureTask<>(work);
    daemon(name, result).start();
    return result;
  }

  /** Sleeps, for code whose callers expect only an {@link IOException}. */
  public static void pause(long millis) throws InterruptedIOException {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  /** Waits for a result, and throws its failure as if the work had been done here. */
  public static <T> T await(Future<T> result) throws IOException {
    try {
      return result.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    } catch (ExecutionException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw cause instanceof IOException io ? io : new IOException(cause.toString(), cause);
    }
  }

  @Override
  public void close() {
    for (AutoCloseable service = started.poll(); service != null; service = started.poll()) {
      try {
        service.close();
      } catch (Exception e) {
        LOG.warn("A service did not stop cleanly", e);
      }
    }
  }
}

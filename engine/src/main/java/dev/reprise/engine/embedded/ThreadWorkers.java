package dev.reprise.engine.embedded;

import static java.util.Objects.requireNonNull;

import dev.reprise.decide.Backlog;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.engine.Services;
import dev.reprise.engine.TaskRunner;
import dev.reprise.engine.blob.NodeFiles;
import dev.reprise.engine.local.StateFolder;
import dev.reprise.engine.wire.Wire;
import dev.reprise.engine.worker.Identity;
import dev.reprise.engine.worker.WorkerFiles;
import dev.reprise.engine.worker.WorkerProcess;
import dev.reprise.proto.LiveJobs;
import dev.reprise.recovery.Folder;
import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Provides workers as threads of the master's own process, which therefore end with it. */
final class ThreadWorkers implements ResourceProvider {
  private static final Logger LOG = LoggerFactory.getLogger(ThreadWorkers.class);
  private static final Duration END_PATIENCE = Duration.ofSeconds(10);

  private final StateFolder state;
  private final int capacity;
  private final NodeFiles files;
  private final Services services = new Services();
  private final ScheduledExecutorService thread = services.thread("thread-workers");
  private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
  private final Map<String, ThreadWorker> alive = new ConcurrentHashMap<>();
  private volatile @Nullable Context master;
  private volatile LiveJobs live = LiveJobs.getDefaultInstance();

  // These belong to the thread.
  private final Set<String> counted = new HashSet<>();
  private int launches;

  ThreadWorkers(StateFolder state, int capacity, Folder blobs) {
    this.state = state;
    this.capacity = capacity;
    this.files =
        new NodeFiles(
            state.node(),
            (hash, target) -> {
              try (InputStream in = blobs.read(hash)) {
                in.transferTo(target);
              }
            });
  }

  @Override
  public void start(Context context) throws IOException {
    master = context;
    new LocalFolder(state.logs()).make();
    context.knownWorkers().forEach(id -> context.exited(id, "ended with its master", true, false));
    long beat = Wire.BEAT.toMillis();
    var unused = thread.scheduleWithFixedDelay(this::beat, beat, beat, TimeUnit.MILLISECONDS);
  }

  private void beat() {
    alive.values().forEach(ThreadWorker::beat);
    try {
      files.sweep(
          live,
          job -> {
            for (ThreadWorker worker : alive.values()) {
              WorkerFiles.leftoversOf(worker.threads().runners()).remove(job);
            }
          });
    } catch (IOException | RuntimeException e) {
      LOG.warn("Could not remove what an ended job has left", e);
    }
  }

  @Override
  public void update(List<String> released, List<Backlog.Demand> demand) {
    thread.execute(
        () -> {
          for (String id : released) {
            counted.remove(id);
            Optional.ofNullable(alive.get(id)).ifPresent(worker -> worker.threads().cancel());
          }
          for (Backlog.Demand wanted : demand) {
            while (counted.size() < Math.min(capacity, wanted.workers())) {
              launch(wanted.pool().getName());
            }
          }
        });
  }

  @Override
  public int room() {
    return capacity;
  }

  private void launch(String pool) {
    Context news = requireNonNull(master);
    String id = "thread-" + news.address().epoch() + "-" + ++launches;
    counted.add(id);
    news.launched(id, ThreadWorker.NODE, pool);
    try {
      Thread.currentThread().setContextClassLoader(loader);
      ThreadWorker worker =
          new ThreadWorker(
              new Identity(id, ThreadWorker.NODE, pool, 1),
              news,
              files,
              state.logs(),
              latest -> live = latest);
      for (TaskRunner runner : worker.threads().runners()) {
        runner.prepare();
      }
      alive.put(id, worker);
      var unused =
          worker
              .threads()
              .ended()
              .thenRun(
                  () -> {
                    alive.remove(id);
                    news.exited(id, "was stopped", true, false);
                  });
      worker.attach();
    } catch (Exception | LinkageError | ServiceConfigurationError e) {
      news.exited(id, "could not be prepared: " + WorkerProcess.stackTrace(e), true, true);
    }
  }

  @Override
  public void close() {
    services.close();
    List<ThreadWorker> workers = List.copyOf(alive.values());
    workers.forEach(worker -> worker.threads().cancel());
    long deadline = System.nanoTime() + END_PATIENCE.toNanos();
    for (ThreadWorker worker : workers) {
      if (!worker.threads().awaitEnd(Duration.ofNanos(deadline - System.nanoTime()))) {
        LOG.warn("A task ignores its cancellation, and still runs although its engine is closed");
      }
    }
  }
}

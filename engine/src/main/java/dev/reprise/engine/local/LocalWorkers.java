package dev.reprise.engine.local;

import static java.util.Objects.requireNonNull;

import dev.reprise.decide.Backlog;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.engine.Services;
import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Provides workers as JVMs on this machine, and takes over those that an earlier master left. */
public final class LocalWorkers implements ResourceProvider {
  /** Says how the workers of a pool are started. */
  public interface Launcher {
    /** Fills a new worker's working directory, and describes its JVM. */
    Jvm prepare(Backlog.Demand demand, Path home) throws IOException;
  }

  /** A worker's JVM, whose environment holds its CLASSPATH, and its patience without a master. */
  public record Jvm(List<String> options, Map<String, String> environment, Duration patience) {}

  private static final Logger LOG = LoggerFactory.getLogger(LocalWorkers.class);
  private static final String NODE = "local";

  private final StateFolder state;
  private final int capacity;
  private final Launcher launcher;
  private final Services services = new Services();
  private final ScheduledExecutorService thread = services.thread("local-workers");
  // These belong to the thread.
  private final WorkerJvms jvms;
  private final Map<String, String> countedPools = new HashMap<>();
  private final Set<String> refused = new HashSet<>();
  private int launches;
  private volatile @Nullable Context master;

  public LocalWorkers(StateFolder state, int capacity, Launcher launcher) {
    this.state = state;
    this.capacity = capacity;
    this.launcher = launcher;
    jvms =
        new WorkerJvms(
            new WorkerJvms.Site(state.workers(), state.journal().path(), state.node()),
            id -> WorkerJvms.Logs.both(state.logs().resolve(id + ".log")),
            thread,
            exit -> exited(exit.worker(), exit.reason(), !exit.wasInterrupted()));
  }

  @Override
  public void start(Context context) throws IOException {
    master = context;
    new LocalFolder(state.workers()).make();
    new LocalFolder(state.logs()).make();
    thread.execute(
        () -> {
          if (context.address().epoch() > 1) {
            jvms.adopt().forEach(this::count);
          }
          context.knownWorkers().stream()
              .filter(id -> !countedPools.containsKey(id))
              .forEach(id -> exited(id, "ended while there was no master", false));
        });
  }

  @Override
  public void update(List<String> released, List<Backlog.Demand> demand) {
    thread.execute(
        () -> {
          released.forEach(this::release);
          for (Backlog.Demand wanted : demand) {
            String pool = wanted.pool().getName();
            long present = countedPools.values().stream().filter(pool::equals).count();
            for (;
                present < wanted.workers()
                    && countedPools.size() < capacity
                    && !refused.contains(pool);
                present++) {
              launch(wanted);
            }
          }
          refused.clear();
        });
  }

  @Override
  public int room() {
    return capacity;
  }

  private void launch(Backlog.Demand demand) {
    String pool = demand.pool().getName();
    String id = "worker-" + master().address().epoch() + "-" + ++launches;
    try {
      jvms.launch(
          id, NODE, pool, launcher.prepare(demand, Files.createDirectories(jvms.homeOf(id))));
      count(id, pool);
    } catch (IOException | RuntimeException e) {
      LOG.debug("Could not launch a worker", e);
      refused.add(pool);
      master().refuse(pool, "a worker cannot be launched: " + e);
    }
  }

  private void count(String id, String pool) {
    countedPools.put(id, pool);
    master().launched(id, NODE, pool);
  }

  private void exited(String id, String reason, boolean blamesAttempts) {
    master().exited(id, reason, true, blamesAttempts);
    new LocalFolder(jvms.homeOf(id)).deleteAllOrWarn();
  }

  private void release(String id) {
    countedPools.remove(id);
    jvms.kill(id);
  }

  /** Ends the process and all that it has started. */
  public static void killTree(ProcessHandle process) {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
  }

  private Context master() {
    return requireNonNull(master);
  }

  /** Ends every worker, and returns when they are gone. */
  @Override
  public void close() {
    services.close();
    jvms.killAll();
    if (master != null) {
      new LocalFolder(state.workers()).deleteAllOrWarn();
    }
  }
}

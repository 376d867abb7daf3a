package dev.reprise.engine.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reprise.decide.Backlog;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.engine.Services;
import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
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

  // On the command line, so that a later master finds its workers whenever this one dies.
  static final String HOME_PROPERTY = "reprise.worker.home";
  static final String POOL_PROPERTY = "reprise.worker.pool";

  private static final Logger LOG = LoggerFactory.getLogger(LocalWorkers.class);
  private static final int QUOTED_LOG_BYTES = 1_024;
  private static final long ADOPTED_WATCH_MILLIS = 100;

  private record Child(String pool, ProcessHandle process) {}

  private final StateFolder state;
  private final int capacity;
  private final Launcher launcher;
  private final Services services = new Services();
  private final ScheduledExecutorService thread = services.thread("local-workers");
  // These belong to the thread.
  private final Map<String, Child> counted = new HashMap<>();
  private final Map<String, Child> alive = new HashMap<>();
  private final Set<String> refused = new HashSet<>();
  private int launches;
  private volatile @Nullable Context master;

  public LocalWorkers(StateFolder state, int capacity, Launcher launcher) {
    this.state = state;
    this.capacity = capacity;
    this.launcher = launcher;
  }

  @Override
  public void start(Context context) throws IOException {
    master = context;
    new LocalFolder(state.workers()).make();
    new LocalFolder(state.logs()).make();
    thread.execute(
        () -> {
          if (context.address().epoch() > 1) {
            ProcessHandle.allProcesses().forEach(this::adopt);
          }
          context.knownWorkers().stream()
              .filter(id -> !alive.containsKey(id))
              .forEach(id -> exited(id, "ended while there was no master", false));
        });
  }

  private void adopt(ProcessHandle process) {
    Path home = property(process, HOME_PROPERTY).map(Path::of).orElse(null);
    if (home != null && isOurs(home)) {
      String id = home.getFileName().toString();
      track(id, property(process, POOL_PROPERTY).orElse(""), process);
      watch(id, process);
    }
  }

  /** The earlier master may have reached the state folder by another name. */
  private boolean isOurs(Path home) {
    try {
      return Files.isSameFile(state.workers(), home.resolve("..").normalize());
    } catch (IOException e) {
      // Another run's, whose folder is gone or closed to us.
      return false;
    }
  }

  /** Only a parent is told of an exit. A zombie, which nobody may reap, has no command line. */
  private void watch(String id, ProcessHandle process) {
    if (property(process, HOME_PROPERTY).isPresent()) {
      var unused =
          thread.schedule(() -> watch(id, process), ADOPTED_WATCH_MILLIS, TimeUnit.MILLISECONDS);
    } else {
      exited(id, "exited" + endOfLog(id), true);
    }
  }

  private static Optional<String> property(ProcessHandle process, String name) {
    String prefix = "-D" + name + "=";
    return Stream.of(process.info().arguments().orElse(new String[0]))
        .filter(argument -> argument.startsWith(prefix))
        .map(argument -> argument.substring(prefix.length()))
        .findFirst();
  }

  @Override
  public void update(List<String> released, List<Backlog.Demand> demand) {
    thread.execute(
        () -> {
          released.forEach(this::release);
          for (Backlog.Demand wanted : demand) {
            String pool = wanted.pool().getName();
            long present =
                counted.values().stream().filter(child -> child.pool().equals(pool)).count();
            for (;
                present < wanted.workers() && counted.size() < capacity && !refused.contains(pool);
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
      Path home = Files.createDirectories(state.workers().resolve(id));
      Process process =
          command(pool, home, launcher.prepare(demand, home))
              .redirectOutput(log(id).toFile())
              .start();
      process.getOutputStream().close();
      track(id, pool, process.toHandle());
      var unused =
          process
              .onExit()
              .thenRunAsync(
                  () ->
                      exited(
                          id,
                          "exited with status "
                              + process.exitValue()
                              + (process.exitValue() == 0 ? "" : endOfLog(id)),
                          true),
                  thread);
    } catch (IOException | RuntimeException e) {
      LOG.debug("Could not launch a worker", e);
      refused.add(pool);
      master().refuse(pool, "a worker cannot be launched: " + e);
    }
  }

  /** The options go in a file, since Java cannot read a long command line of another process. */
  private static ProcessBuilder command(String pool, Path home, Jvm jvm) throws IOException {
    Path options =
        Files.write(
            home.resolve(".options"),
            jvm.options().stream()
                .map(
                    option ->
                        '"'
                            + option
                                .replace("\\", "\\\\")
                                .replace("\"", "\\\"")
                                .replace("\n", "\\n")
                            + '"')
                .toList());
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-D" + HOME_PROPERTY + "=" + home,
            "-D" + POOL_PROPERTY + "=" + pool,
            "@" + options.getFileName(),
            LocalWorker.class.getName(),
            Long.toString(jvm.patience().toMillis()));
    builder.environment().putAll(jvm.environment());

    builder.environment().put("PWD", home.toString());
    return builder.directory(home.toFile()).redirectErrorStream(true);
  }

  private void track(String id, String pool, ProcessHandle process) {
    Child child = new Child(pool, process);
    counted.put(id, child);
    alive.put(id, child);
    master().launched(id, LocalWorker.NODE, pool);
  }

  private void exited(String id, String reason, boolean blamesAttempts) {
    alive.remove(id);
    master().exited(id, reason, true, blamesAttempts);
    new LocalFolder(state.workers().resolve(id)).deleteAllOrWarn();
  }

  private void release(String id) {
    counted.remove(id);
    Child child = alive.get(id);
    if (child != null) {
      killTree(child.process());
    }
  }

  /** Ends the process and all that it has started. */
  public static void killTree(ProcessHandle process) {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
  }

  private String endOfLog(String id) {
    try (InputStream log = Files.newInputStream(log(id))) {
      long skipped = log.skip(Math.max(0, Files.size(log(id)) - QUOTED_LOG_BYTES));
      String end = new String(log.readNBytes(QUOTED_LOG_BYTES), UTF_8).strip();
      return end.isEmpty()
          ? ""
          : "; its log ends with:\n" + (skipped > 0 ? end.substring(end.indexOf('\n') + 1) : end);
    } catch (IOException e) {
      return "";
    }
  }

  private Path log(String id) {
    return state.logs().resolve(id + ".log");
  }

  private Context master() {
    return requireNonNull(master);
  }

  /** Ends every worker, and returns when they are gone. */
  @Override
  public void close() {
    services.close();
    alive.values().forEach(child -> killTree(child.process()));
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(5);
    while (System.nanoTime() < deadline
        && alive.values().stream()
            .anyMatch(child -> property(child.process(), HOME_PROPERTY).isPresent())) {
      LockSupport.parkNanos(1_000_000);
    }
    if (master != null) {
      new LocalFolder(state.workers()).deleteAllOrWarn();
    }
  }
}

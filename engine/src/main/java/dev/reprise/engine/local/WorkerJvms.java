package dev.reprise.engine.local;

import dev.reprise.engine.LogTails;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The worker JVMs of one folder: starts, finds, watches and ends them. It belongs to the thread
 * that it is given.
 */
public final class WorkerJvms {
  /**
   * Where the workers live.
   *
   * @param homes holds the working directory of each
   * @param rendezvous holds their secret, and their master's address
   * @param files holds what they keep for jobs
   */
  public record Site(Path homes, Path rendezvous, Path files) {}

  /** Where a worker's standard streams go. */
  public record Logs(Path out, Path err) {
    static Logs both(Path file) {
      return new Logs(file, file);
    }
  }

  /** A worker has ended, perhaps by the Ctrl-C that reaches all of a terminal's processes. */
  public record Exit(String worker, String reason, boolean wasInterrupted) {}

  // On the command line, so that the workers can be found whenever their parent dies.
  static final String HOME_PROPERTY = "reprise.worker.home";
  static final String POOL_PROPERTY = "reprise.worker.pool";

  private static final int QUOTED_LOG_BYTES = 1_024;
  private static final long ADOPTED_WATCH_MILLIS = 100;

  /** Of a process that Ctrl-C has ended. */
  public static final int INTERRUPTED_STATUS = 130;

  private final Site site;
  private final Function<String, Logs> logs;
  private final ScheduledExecutorService thread;
  private final Consumer<Exit> exits;
  private final Map<String, ProcessHandle> alive = new HashMap<>();

  public WorkerJvms(
      Site site,
      Function<String, Logs> logs,
      ScheduledExecutorService thread,
      Consumer<Exit> exits) {
    this.site = site;
    this.logs = logs;
    this.thread = thread;
    this.exits = exits;
  }

  public Path homeOf(String id) {
    return site.homes().resolve(id);
  }

  /** Takes over the workers that an earlier parent left, and returns their pools by their ids. */
  public Map<String, String> adopt() {
    Map<String, String> pools = new HashMap<>();
    for (ProcessHandle process : ProcessHandle.allProcesses().toList()) {
      Path home = property(process, HOME_PROPERTY).map(Path::of).orElse(null);
      if (home != null && isOurs(home)) {
        String id = home.getFileName().toString();
        pools.put(id, property(process, POOL_PROPERTY).orElse(""));
        alive.put(id, process);
        thread.execute(() -> watch(id, process));
      }
    }
    return pools;
  }

  /** The earlier parent may have reached the folder by another name. */
  private boolean isOurs(Path home) {
    try {
      return Files.isSameFile(site.homes(), home.resolve("..").normalize());
    } catch (IOException e) {
      // Another run's, whose folder is gone or closed to us.
      return false;
    }
  }

  /** Only a parent is told of an exit. */
  private void watch(String id, ProcessHandle process) {
    if (isRunning(process)) {
      var unused =
          thread.schedule(() -> watch(id, process), ADOPTED_WATCH_MILLIS, TimeUnit.MILLISECONDS);
    } else {
      exited(new Exit(id, "exited" + endOfLog(id), false));
    }
  }

  /** A zombie, which nobody may reap, has no command line. */
  private static boolean isRunning(ProcessHandle process) {
    return property(process, HOME_PROPERTY).isPresent();
  }

  private static Optional<String> property(ProcessHandle process, String name) {
    String prefix = "-D" + name + "=";
    return Stream.of(process.info().arguments().orElse(new String[0]))
        .filter(argument -> argument.startsWith(prefix))
        .map(argument -> argument.substring(prefix.length()))
        .findFirst();
  }

  /** Its home and the folder of its logs must exist. */
  public void launch(String id, String node, String pool, LocalWorkers.Jvm jvm) throws IOException {
    Logs files = logs.apply(id);
    ProcessBuilder command =
        command(homeOf(id), node, pool, jvm).redirectOutput(files.out().toFile());
    Process process =
        (files.err().equals(files.out())
                ? command.redirectErrorStream(true)
                : command.redirectError(files.err().toFile()))
            .start();
    alive.put(id, process.toHandle());
    var unused = process.onExit().thenRunAsync(() -> exited(id, process.exitValue()), thread);
    process.getOutputStream().close();
  }

  /** The options go in a file, since Java cannot read a long command line of another process. */
  private ProcessBuilder command(Path home, String node, String pool, LocalWorkers.Jvm jvm)
      throws IOException {
    Path options = Files.writeString(home.resolve(".options"), ArgumentFiles.textOf(jvm.options()));

    ProcessBuilder builder =
        new ProcessBuilder(
            ThisJava.COMMAND,
            "-D" + HOME_PROPERTY + "=" + home,
            "-D" + POOL_PROPERTY + "=" + pool,
            "@" + options.getFileName(),
            LocalWorker.class.getName(),
            Long.toString(jvm.patience().toMillis()),
            node,
            site.rendezvous().toString(),
            site.files().toString());
    builder.environment().putAll(jvm.environment());
    builder.environment().put("PWD", home.toString());
    return builder.directory(home.toFile());
  }

  private void exited(String id, int status) {
    String reason = "exited with status " + status + (status == 0 ? "" : endOfLog(id));
    exited(new Exit(id, reason, status == INTERRUPTED_STATUS));
  }

  private void exited(Exit exit) {
    alive.remove(exit.worker());
    exits.accept(exit);
  }

  /** Says whether the worker was alive. Its exit is then reported as any other. */
  public boolean kill(String id) {
    ProcessHandle process = alive.get(id);
    if (process != null) {
      LocalWorkers.killTree(process);
    }
    return process != null;
  }

  /** Ends every worker, and says whether all are gone. Call it when the thread has ended. */
  public boolean killAll() {
    alive.values().forEach(LocalWorkers::killTree);
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(5);
    while (alive.values().stream().anyMatch(WorkerJvms::isRunning)) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      LockSupport.parkNanos(1_000_000);
    }
    return true;
  }

  /** A JVM that cannot start says why on standard output. */
  private String endOfLog(String id) {
    Logs files = logs.apply(id);
    String end = quote(files.err());
    return end.isEmpty() ? quote(files.out()) : end;
  }

  private static String quote(Path log) {
    return LogTails.quote(log, QUOTED_LOG_BYTES, "its log ends with");
  }
}

package dev.reprise.bench.cluster;

import dev.reprise.bench.support.BenchFailure;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Starts processes and remembers them, so that none outlives the benchmark. */
public final class Children {
  private final Path logs;
  private final Duration limit;
  private final List<Child> started = new ArrayList<>();
  private boolean stopped;

  public Children(Path logs, Duration limit) {
    this.logs = logs;
    this.limit = limit;
  }

  /** Starts a command that writes both its streams to the log of that name. */
  public Child start(String name, ProcessBuilder command) throws IOException {
    return launch(
        name,
        command.redirectErrorStream(true).redirectOutput(Redirect.appendTo(log(name).toFile())));
  }

  /** Starts a command that takes requests through {@link Child#ask}. */
  public Child converse(String name, ProcessBuilder command) throws IOException {
    return launch(name, command.redirectError(log(name).toFile()));
  }

  /** Runs a command and returns its standard output. */
  public String outputOf(String name, ProcessBuilder command)
      throws IOException, InterruptedException {
    Path output = logs.resolve(name + ".out");
    launch(name, command.redirectOutput(output.toFile()).redirectError(log(name).toFile())).await();
    return Files.readString(output).strip();
  }

  /** Runs a command, and throws its standard output away. */
  public void runSilently(String name, ProcessBuilder command)
      throws IOException, InterruptedException {
    launch(name, command.redirectOutput(Redirect.DISCARD).redirectError(log(name).toFile()))
        .await();
  }

  /** Kills what still runs and refuses to start more: on Ctrl-C the main thread goes on. */
  public synchronized void stop() {
    stopped = true;
    killAll();
  }

  synchronized void killAll() {
    started.stream().filter(Child::isRunning).forEach(Child::kill);
  }

  private synchronized Child launch(String name, ProcessBuilder command) throws IOException {
    if (stopped) {
      throw new BenchFailure("interrupted");
    }
    started.removeIf(child -> !child.isRunning());
    Child child = new Child(name, command.start(), log(name), limit);
    started.add(child);
    return child;
  }

  private Path log(String name) {
    return logs.resolve(name + ".log");
  }
}

package dev.reprise.bench.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.bench.support.Await;
import dev.reprise.bench.support.BenchFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A process that the benchmark started, with a log and a time limit. */
public final class Child {
  private final String name;
  private final Process process;
  private final Path log;
  private final Duration limit;
  private final long startNanos = System.nanoTime();

  Child(String name, Process process, Path log, Duration limit) {
    this.name = name;
    this.process = process;
    this.log = log;
    this.limit = limit;
  }

  /** Waits for the process to succeed, and returns how long it has taken. */
  public Duration await() throws InterruptedException {
    if (!process.waitFor(limit.minus(elapsed()).toNanos(), TimeUnit.NANOSECONDS)) {
      kill();
      throw failure("did not end within " + limit.toMinutes() + " min");
    }
    if (process.exitValue() != 0) {
      throw failure("failed with exit status " + process.exitValue());
    }
    return elapsed();
  }

  /** Sends a line to a process that was started to converse, and returns the line it answers. */
  public String ask(String request) throws InterruptedException {
    FutureTask<String> answer =
        new FutureTask<>(
            () -> {
              process.outputWriter(UTF_8).append(request).append('\n').flush();
              return Objects.requireNonNull(process.inputReader(UTF_8).readLine());
            });
    // On a thread, since a read from a pipe has no time limit.
    new Thread(answer, "ask-" + name).start();
    try {
      return answer.get(limit.toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException | TimeoutException e) {
      kill();
      throw failure("did not answer '" + request + "'");
    }
  }

  /** Closes the process's input, and waits for it to succeed. */
  public void hangUp() throws IOException, InterruptedException {
    process.getOutputStream().close();
    await();
  }

  /** Waits until the log has a match. */
  public Matcher awaitLine(Pattern line) throws IOException, InterruptedException {
    Await.until(() -> !isRunning() || line.matcher(Files.readString(log)).find(), limit);
    Matcher found = line.matcher(Files.readString(log));
    if (!found.find()) {
      throw failure("has not said: " + line);
    }
    return found;
  }

  public boolean isRunning() {
    return process.isAlive();
  }

  public Path log() {
    return log;
  }

  /** A failure that names this process and its log. */
  public BenchFailure failure(String problem) {
    return new BenchFailure(name + " " + problem + "; see " + log);
  }

  /** The process is a script, so the JVM that does its work is a descendant. */
  public void kill() {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
  }

  private Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - startNanos);
  }
}

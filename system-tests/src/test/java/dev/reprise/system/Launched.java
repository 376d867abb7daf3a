package dev.reprise.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A process that a test started, with its output in files. Closing it kills it. */
public final class Launched implements AutoCloseable {
  /** Generous, because it only bounds a hang. */
  public static final Duration PATIENCE = Duration.ofMinutes(4);

  private final Process process;
  private final Path out;
  private final Path err;

  public Launched(ProcessBuilder command, Path scratch) throws IOException {
    out = Files.createTempFile(scratch, "process-", ".out");
    err = Files.createTempFile(scratch, "process-", ".err");
    process = command.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    process.getOutputStream().close();
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public String out() throws IOException {
    return new String(Files.readAllBytes(out), UTF_8);
  }

  public String err() throws IOException {
    return new String(Files.readAllBytes(err), UTF_8);
  }

  public String lastErrorLine() throws IOException {
    return err().lines().reduce("", (earlier, later) -> later);
  }

  /** Waits for the exit, and returns its status. */
  public int awaitExit() throws IOException, InterruptedException {
    assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))
        .as("it ends; so far it said:%n%s", err())
        .isTrue();
    return process.exitValue();
  }

  /** Waits for the exit, and checks its status. */
  public Launched expectExit(int status) throws IOException, InterruptedException {
    assertThat(awaitExit()).as("its exit status; it said:%n%s", err()).isEqualTo(status);
    return this;
  }

  public void awaitError(String text) {
    until("standard error shows: " + text, () -> err().contains(text));
  }

  /** Fails at once if the process ends first. */
  public void awaitWhileAlive(String what, Callable<Boolean> condition) {
    until(
        what,
        () -> {
          boolean wasAlive = isAlive();
          boolean holds = condition.call();
          assertThat(holds || wasAlive).as("%s, before it ended with:%n%s", what, err()).isTrue();
          return holds;
        });
  }

  /** The live workers whose home is below the folder, whoever started them. */
  public static List<ProcessHandle> workersBelow(Path folder) {
    String home = "-Dreprise.worker.home=" + folder + "/";
    return ProcessHandle.allProcesses()
        .filter(process -> process.info().commandLine().orElse("").contains(home))
        .toList();
  }

  /** As {@code kill -9}: its children live on. */
  public void crash() throws InterruptedException {
    process.destroyForcibly().waitFor();
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly();
  }

  public static void until(String what, Callable<Boolean> condition) {
    await(what)
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .until(condition);
  }

  /**
   * Sends a signal, such as KILL, STOP, CONT or INT, to one process; or to a group, by minus its
   * id.
   */
  public static void signal(String name, long pid) throws IOException, InterruptedException {
    assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid).start().waitFor())
        .as("kill -%s %d", name, pid)
        .isZero();
  }

  /** False for a zombie too, which is dead whether or not anyone reaps it. */
  public static boolean isRunning(long pid) {
    return ProcessHandle.of(pid).flatMap(process -> process.info().command()).isPresent();
  }
}

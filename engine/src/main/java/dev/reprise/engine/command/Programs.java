package dev.reprise.engine.command;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.engine.TaskFailure;
import dev.reprise.engine.local.LocalWorkers;
import dev.reprise.engine.local.WorkerJvms;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Starts a task's program, and sees that it does not outlive its worker. */
final class Programs {

  private static final Duration SIGNAL_DELAY = Duration.ofSeconds(1);

  private Programs() {}

  /**
   * A JVM whose locale is not UTF-8, as a daemon's often is not, would pass a question mark for
   * each letter beyond ASCII. The arguments and variables then go through a script, as quoted
   * words.
   */
  static ProcessBuilder inUtf8(ProcessBuilder program, Map<String, String> variables, Path scratch)
      throws IOException {
    List<String> words = new ArrayList<>(List.of("env", "--"));
    variables.forEach((name, value) -> words.add(name + "=" + value));
    // Without the shell between, env would take a program with = in its name for a variable.
    words.addAll(List.of("/bin/sh", "-c", "exec \"$@\"", "sh"));
    words.addAll(program.command());
    if (isUtf8() || words.stream().allMatch(US_ASCII.newEncoder()::canEncode)) {
      return program;
    }
    String script =
        words.stream()
            .map(word -> "'" + word.replace("'", "'\\''") + "'")
            .collect(Collectors.joining(" ", "exec ", "\n"));
    return program.command(
        "/bin/sh", Files.writeString(scratch.resolve("start.sh"), script).toString());
  }

  /** Releases of Java differ in which of the two they use. */
  private static boolean isUtf8() {
    return Charset.defaultCharset().equals(UTF_8)
        && UTF_8.name().equals(System.getProperty("sun.jnu.encoding"));
  }

  /** Returns its exit status. */
  static int runToEnd(ProcessBuilder program) throws IOException, InterruptedException {
    Process process;
    try {
      process = program.start();
    } catch (IOException e) {
      throw new TaskFailure(String.valueOf(e.getMessage()));
    }
    Thread onSignal = new Thread(() -> LocalWorkers.killTree(process.toHandle()));
    try {
      Runtime.getRuntime().addShutdownHook(onSignal);
      process.getOutputStream().close();
      int status = process.waitFor();
      if (status == WorkerJvms.INTERRUPTED_STATUS) {
        // A terminal's Ctrl-C reaches the worker too, which may be slower to notice.
        Thread.sleep(SIGNAL_DELAY.toMillis());
      }
      return status;
    } finally {
      if (process.isAlive()) {
        LocalWorkers.killTree(process.toHandle());
      }
      withdraw(onSignal);
    }
  }

  private static void withdraw(Thread hook) throws InterruptedException {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException e) {
      // The worker is ending, and that is no failure of the program's to report.
      Thread.sleep(Long.MAX_VALUE);
    }
  }
}

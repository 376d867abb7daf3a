package dev.reprise.mapreduce.client;

import dev.reprise.proto.JobState;
import java.util.List;
import org.apache.hadoop.util.ShutdownHookManager;

/**
 * Ends a program whose last job failed with the cause, on one line. Hadoop prints a failed job's
 * counters after its reason, and programs add more, so only the JVM's exit comes late enough.
 */
public final class LastWords {
  private static final String CAUSE = "Caused by: ";
  private static volatile String words = "";

  static {
    if (!ShutdownHookManager.get().isShutdownInProgress()) {
      ShutdownHookManager.get().addShutdownHook(LastWords::say, 0);
    }
  }

  private LastWords() {}

  /** Remembers how a job that was waited for has ended, in place of any before it. */
  public static void note(String job, JobState outcome, String reason) {
    words = reason.isEmpty() ? "" : job + " " + outcome + ": " + gist(reason);
  }

  /** The first line and the root cause of a stack trace; any other text, joined up. */
  static String gist(String reason) {
    List<String> lines = reason.lines().toList();
    if (lines.stream().noneMatch(line -> line.startsWith("\tat "))) {
      return String.join(" ", lines);
    }
    return lines.stream()
        .filter(line -> line.startsWith(CAUSE))
        .reduce((earlier, later) -> later)
        .map(root -> root.substring(CAUSE.length()))
        .filter(root -> !lines.get(0).contains(root))
        .map(root -> lines.get(0) + ", caused by " + root)
        .orElse(lines.get(0));
  }

  private static void say() {
    if (!words.isEmpty()) {
      System.err.println(words);
    }
  }
}

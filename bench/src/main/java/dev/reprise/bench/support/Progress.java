package dev.reprise.bench.support;

import java.time.Duration;
import java.util.Locale;

/** Progress goes to standard error, which leaves standard output to the results. */
public final class Progress {
  private Progress() {}

  public static void say(String message) {
    System.err.println("bench: " + message);
  }

  /** Says how long a job took, and returns that in seconds. */
  public static double took(String name, Duration elapsed) {
    double seconds = elapsed.toMillis() / 1000.0;
    say(String.format(Locale.ROOT, "%s took %.1f s", name, seconds));
    return seconds;
  }
}

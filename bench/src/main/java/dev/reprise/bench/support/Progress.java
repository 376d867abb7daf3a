package dev.reprise.bench.support;

/** Progress goes to standard error, which leaves standard output to the results. */
public final class Progress {
  private Progress() {}

  public static void say(String message) {
    System.err.println("bench: " + message);
  }
}

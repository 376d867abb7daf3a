package dev.reprise.bench.support;

import java.io.IOException;
import java.time.Duration;

/** Waits for something that can only be polled. */
public final class Await {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

  /** A question about the outside world. */
  public interface Condition {
    boolean holds() throws IOException, InterruptedException;
  }

  private Await() {}

  /** Returns whether the condition came to hold within the limit. */
  public static boolean until(Condition condition, Duration limit)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    while (!condition.holds()) {
      if (System.nanoTime() - start > limit.toNanos()) {
        return false;
      }
      Thread.sleep(POLL_INTERVAL.toMillis());
    }
    return true;
  }
}

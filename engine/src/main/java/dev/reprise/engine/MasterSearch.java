package dev.reprise.engine;

import java.time.Duration;

/** How those who have lost their master look for the next. */
public final class MasterSearch {
  /** Longer than YARN takes to replace a master that hangs. */
  public static final Duration PATIENCE = Duration.ofMinutes(20);

  private static final long MAX_PAUSE_MILLIS = 1_000;

  private MasterSearch() {}

  /** A twentieth of the wait so far, so that a new master is noticed soon. */
  public static long pauseMillisAfter(Duration waited) {
    return Math.min(MAX_PAUSE_MILLIS, 50 + waited.toMillis() / 20);
  }
}

package dev.reprise.events.speculation;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Pace;

/**
 * A running task at the end of a window, by its oldest running attempt. Times are active time.
 *
 * @param heardAt when it last reported, or started
 * @param rate progress in a millisecond within the window, from advance to advance; NaN if the
 *     window does not yet show it
 * @param isUnheard whether a new master has yet to hear from it
 */
public record Observation(
    AttemptId attempt,
    long startedAt,
    long heardAt,
    float progress,
    Pace pace,
    double rate,
    Twin twin,
    boolean isCommitting,
    boolean isUnheard) {
  public enum Twin {
    NONE,
    QUEUED,
    RUNNING
  }
}

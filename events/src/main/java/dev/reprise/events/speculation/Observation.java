package dev.reprise.events.speculation;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Pace;
import org.jspecify.annotations.Nullable;

/**
 * A running attempt at the end of a window. Times are active time.
 *
 * @param heardAt when it last reported, or started
 * @param rate progress in a millisecond within the window; NaN if the window does not yet show it
 * @param twin the later attempt of its task that runs beside it
 * @param hadTwin whether a later attempt of its task has ever been started
 * @param isUnheard whether a new master has yet to hear from it
 */
public record Observation(
    AttemptId attempt,
    long startedAt,
    long heardAt,
    float progress,
    Pace pace,
    double rate,
    @Nullable Observation twin,
    boolean hasQueuedTwin,
    boolean hadTwin,
    boolean isCommitting,
    boolean isUnheard) {}

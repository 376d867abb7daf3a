package dev.reprise.recovery.whatif;

import dev.reprise.events.EventCursor;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptProgressed;
import dev.reprise.proto.Event;
import dev.reprise.proto.Ticked;
import dev.reprise.recovery.source.HistorySource;
import dev.reprise.state.Events;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Adds the ticks and the progress that a policy needs to a history that has neither. */
final class EvenProgress implements EventCursor {
  static final String LIMIT =
      "This history has no progress, and not the job's speculation settings. Attempts that"
          + " succeeded are taken to have advanced evenly, and others not at all, so even the"
          + " policy that ran may decide otherwise here. What a recorded twin saved is unknown.";

  private static final long TICK_MILLIS = 1_000;

  private final EventCursor events;
  private final Map<AttemptId, Long> successTimes;
  private final Map<AttemptId, Long> startTimes = new LinkedHashMap<>();
  private final Deque<Event.Builder> due = new ArrayDeque<>();
  private @Nullable Event upcoming;
  private long time;
  private long lastTick;
  private long position;

  private EvenProgress(EventCursor events, Map<AttemptId, Long> successTimes) throws IOException {
    this.events = events;
    this.successTimes = successTimes;
    this.upcoming = events.next();
  }

  static EventCursor over(HistorySource source) throws IOException {
    Map<AttemptId, Long> successTimes = new HashMap<>();
    try (EventCursor events = source.after(0)) {
      for (Event event = events.next(); event != null; event = events.next()) {
        if (event.hasAttemptSucceeded()) {
          successTimes.put(event.getAttemptSucceeded().getAttempt(), event.getTime());
        }
      }
    }
    return new EvenProgress(source.after(0), successTimes);
  }

  @Override
  public @Nullable Event next() throws IOException {
    if (due.isEmpty() && upcoming != null) {
      if (!startTimes.isEmpty() && lastTick + TICK_MILLIS < upcoming.getTime()) {
        tick();
      } else {
        pass(upcoming);
        upcoming = events.next();
      }
    }
    return due.isEmpty() ? null : due.remove().setPosition(++position).setTime(time).build();
  }

  private void tick() {
    lastTick += TICK_MILLIS;
    time = lastTick;
    startTimes.forEach(
        (attempt, start) -> {
          Long end = successTimes.get(attempt);
          if (end != null) {
            due.add(
                Event.newBuilder()
                    .setAttemptProgressed(
                        AttemptProgressed.newBuilder()
                            .setAttempt(attempt)
                            .setProgress((float) (time - start) / (end - start))));
          }
        });
    due.add(Event.newBuilder().setTicked(Ticked.getDefaultInstance()));
  }

  private void pass(Event event) {
    time = event.getTime();
    if (startTimes.isEmpty()) {
      lastTick = time;
    }
    AttemptId attempt = Events.attemptOf(event);
    if (event.hasAttemptStarted()) {
      startTimes.put(event.getAttemptStarted().getAttempt(), time);
    } else if (attempt != null) {
      startTimes.remove(attempt);
    }
    due.add(event.toBuilder());
  }

  @Override
  public void close() throws IOException {
    events.close();
  }
}

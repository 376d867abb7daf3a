package dev.reprise.recovery.source;

import dev.reprise.events.EventCursor;
import dev.reprise.proto.Event;
import java.io.IOException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A place in a history, as people write it: a position ({@code 120}), a time ({@code
 * 2027-01-02T03:04:05Z}), the time since the first event ({@code 1m30s}), or a step from another
 * place ({@code -1}, {@code +10s}).
 *
 * @param amount events or milliseconds
 */
public record Point(Kind kind, long amount) {
  /** What the amount means. */
  public enum Kind {
    POSITION,
    TIME,
    ELAPSED,
    STEP_IN_EVENTS,
    STEP_IN_TIME
  }

  public static final Point END = new Point(Kind.POSITION, Long.MAX_VALUE);

  private static final String FIGURE = "(\\d{1,9}(?:\\.\\d{1,9})?)";
  private static final Pattern DURATION =
      Pattern.compile(
          "(?=.)(?:" + FIGURE + "h)?(?:" + FIGURE + "m)?(?:" + FIGURE + "s)?(?:" + FIGURE + "ms)?");
  private static final List<Integer> UNIT_MILLIS = List.of(3_600_000, 60_000, 1_000, 1);

  /** Throws an {@link IllegalArgumentException} that says which forms there are. */
  public static Point parse(String written) {
    String text = written.strip().toLowerCase(Locale.ROOT);
    int sign = text.startsWith("-") ? -1 : 1;
    boolean isStep = sign < 0 || text.startsWith("+");
    String amount = isStep ? text.substring(1) : text;
    Matcher duration = DURATION.matcher(amount);
    try {
      if (amount.matches("\\d+")) {
        return new Point(
            isStep ? Kind.STEP_IN_EVENTS : Kind.POSITION, sign * Long.parseLong(amount));
      }
      if (duration.matches()) {
        return new Point(isStep ? Kind.STEP_IN_TIME : Kind.ELAPSED, sign * millisOf(duration));
      }
      return new Point(
          Kind.TIME, OffsetDateTime.parse(text.replace(' ', 'T')).toInstant().toEpochMilli());
    } catch (DateTimeParseException | NumberFormatException | ArithmeticException e) {
      throw new IllegalArgumentException(
          "'"
              + written
              + "' is not a position (120), a time with its zone (2027-01-02T03:04:05Z) or a time"
              + " since the first event (1m30s)",
          e);
    }
  }

  private static long millisOf(Matcher duration) {
    double millis = 0;
    for (int unit = 0; unit < UNIT_MILLIS.size(); unit++) {
      String figure = duration.group(unit + 1);
      millis += figure == null ? 0 : Double.parseDouble(figure) * UNIT_MILLIS.get(unit);
    }
    return Math.round(millis);
  }

  public boolean isStep() {
    return kind == Kind.STEP_IN_EVENTS || kind == Kind.STEP_IN_TIME;
  }

  /** Negative if the event comes before this point, and positive if after. Not for a step. */
  public int place(Event event, long firstTime) {
    return Long.compare(
        switch (kind) {
          case POSITION -> event.getPosition();
          case TIME -> event.getTime();
          case ELAPSED -> event.getTime() - firstTime;
          case STEP_IN_EVENTS, STEP_IN_TIME ->
              throw new IllegalStateException("a step needs a place to start from");
        },
        amount);
  }

  /** The position up to which to replay. For a time, that takes a reading of the history. */
  public long positionIn(HistorySource history) throws IOException {
    if (kind == Kind.POSITION) {
      return amount;
    }
    try (EventCursor events = history.skimAfter(history.base().position())) {
      Event event = events.next();
      long firstTime = event == null ? 0 : event.getTime();
      long last = 0;
      for (; event != null; event = events.next()) {
        if (place(event, firstTime) > 0) {
          return last;
        }
        last = event.getPosition();
      }
      return last + 1;
    }
  }
}

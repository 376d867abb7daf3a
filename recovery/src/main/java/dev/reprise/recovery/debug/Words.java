package dev.reprise.recovery.debug;

import dev.reprise.proto.Estimate;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Figures and failures, for people. */
public final class Words {
  private static final int LONGEST_GIST = 300;
  private static final String CAUSED_BY = "Caused by: ";

  private static final String CAUSE_MARK = ", caused by ";

  private Words() {}

  public static String duration(long millis) {
    if (millis < 0) {
      return "-" + duration(-Math.max(millis, -Long.MAX_VALUE));
    }
    if (millis < 1_000) {
      return millis + " ms";
    }
    if (millis < 60_000) {
      return String.format(Locale.ROOT, "%.1f s", millis / 1_000.0);
    }
    Duration time = Duration.ofMillis(millis);
    return time.toHours() == 0
        ? time.toMinutes() + " min " + time.toSecondsPart() + " s"
        : time.toHours() + " h " + time.toMinutesPart() + " min";
  }

  public static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  /** As in "1 task" and "2 tasks". */
  public static String count(long number, String noun) {
    return number(number) + " " + noun + (number == 1 ? "" : "s");
  }

  /** As in "slow node" for SLOW_NODE. */
  public static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  /** Why a straggler deserves a twin, with the figures. */
  public static String of(Estimate estimate) {
    return estimate.getReason()
        + " (it would need "
        + duration(estimate.getRemainingMillis())
        + " more, a twin "
        + duration(estimate.getReplacementMillis())
        + ")";
  }

  static String times(double ratio) {
    return String.format(Locale.ROOT, ratio < 10 ? "%.1f times" : "%,.0f times", ratio);
  }

  /** The first line of a diagnostic, with the innermost cause if it is a stack trace. */
  static String gist(String diagnostics) {
    List<String> lines = diagnostics.strip().lines().map(String::strip).toList();
    if (lines.isEmpty()) {
      return "no reason was recorded";
    }
    String first = lines.get(0);
    return shorten(first)
        + lines.stream()
            .filter(line -> line.startsWith(CAUSED_BY))
            .reduce((outer, inner) -> inner)
            .map(line -> line.substring(CAUSED_BY.length()))
            .filter(cause -> !first.contains(cause))
            .map(cause -> CAUSE_MARK + shorten(cause))
            .orElse("");
  }

  /** Cuts a text where it first quotes more of a diagnostic than its first line. */
  public static String withoutCauses(String text) {
    return text.split(CAUSE_MARK, 2)[0];
  }

  private static String shorten(String line) {
    return line.length() <= LONGEST_GIST ? line : line.substring(0, LONGEST_GIST) + "...";
  }
}

package dev.reprise.bench.report;

import java.util.List;
import java.util.Locale;

/** Repeated measurements of one quantity, kept in ascending order. */
public record Samples(List<Double> values) {
  public Samples {
    if (values.isEmpty()) {
      throw new IllegalArgumentException("Expected at least one sample, but got none");
    }
    values = values.stream().sorted().toList();
  }

  public double median() {
    return (values.get((values.size() - 1) / 2) + values.get(values.size() / 2)) / 2;
  }

  /** The median and, if there is more than one sample, the spread: {@code 2.0 (1.5 to 4.0)}. */
  public String summary(int decimals) {
    String median = format(median(), decimals);
    if (values.size() == 1) {
      return median;
    }
    // Not a dash, because a difference can be negative.
    return median
        + " ("
        + format(values.get(0), decimals)
        + " to "
        + format(values.get(values.size() - 1), decimals)
        + ")";
  }

  /** This median as a multiple of the other: {@code 2.50x}. */
  public String ratioTo(Samples other) {
    return format(median() / other.median(), 2) + "x";
  }

  private static String format(double value, int decimals) {
    return String.format(Locale.ROOT, "%." + decimals + "f", value);
  }
}

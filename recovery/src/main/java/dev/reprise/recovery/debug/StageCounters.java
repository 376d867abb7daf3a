package dev.reprise.recovery.debug;

import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The counters of a stage's succeeded tasks through time. An attempt's own are its entry. */
final class StageCounters {
  private final Series sums = new Series();
  private final Series peaks = new Series();
  private long[] highest = new long[0];

  /** A task that has succeeded before counts only once, by its latest attempt. */
  void add(Run run, @Nullable Run replaced, long[] values, CounterCatalog catalog) {
    if (replaced != null) {
      sums.add(
          run.endPosition,
          LongStream.of(of(replaced, values.length)).map(value -> -value).toArray());
    }
    sums.add(run.endPosition, values);
    if (highest.length < values.length) {
      highest = Arrays.copyOf(highest, values.length);
    }
    for (int id : catalog.idsOf(JobDialect.Gauge.PEAK)) {
      highest[id] = Math.max(highest[id], values[id]);
    }
    peaks.set(run.endPosition, highest);
  }

  /** Of an attempt that succeeded. */
  long[] of(Run run, int counters) {
    return sums.changeAt(run.endPosition, counters);
  }

  /** Adds the stage's values at the position to those of other stages. */
  void addTo(long[] totals, long position, CounterCatalog catalog) {
    long[] gain = sums.at(position, totals.length);
    long[] peak = peaks.at(position, totals.length);
    for (int id : catalog.idsOf(JobDialect.Gauge.PEAK)) {
      gain[id] = Math.max(0, peak[id] - totals[id]);
    }
    Arrays.setAll(totals, id -> totals[id] + gain[id]);
  }
}

package dev.reprise.events.speculation;

import java.util.Arrays;

/** An attempt's advances within the last quarter of its life: the window that its rate is from. */
final class Trail {
  static final long SHORTEST_MILLIS = 3_000;
  static final long LONGEST_MILLIS = 60_000;

  /** Fewer could not tell a pause from slowness. */
  private static final int LEAST_ADVANCES = 4;

  // Arrays and not objects, since each window walks the trails of all attempts.
  private long[] times = new long[8];
  private float[] progresses = new float[8];
  private int count;

  /** The last window in which its attempt was running. */
  long window;

  Trail(long time, float progress) {
    append(time, progress);
  }

  void add(long time, float progress, long workingSince) {
    if (time <= workingSince) {
      count = 0;
      append(time, progress);
    } else if (progress > progresses[count - 1]) {
      append(time, progress);
      long width = Math.max(SHORTEST_MILLIS, Math.min(LONGEST_MILLIS, (time - workingSince) / 4));
      int stale = 0;
      while (count - stale > LEAST_ADVANCES + 1 && time - times[stale + 1] >= width) {
        stale++;
      }
      count -= stale;
      System.arraycopy(times, stale, times, 0, count);
      System.arraycopy(progresses, stale, progresses, 0, count);
    }
  }

  private void append(long time, float progress) {
    if (count == times.length) {
      times = Arrays.copyOf(times, 2 * count);
      progresses = Arrays.copyOf(progresses, 2 * count);
    }
    times[count] = time;
    progresses[count++] = progress;
  }

  /**
   * Without its two slowest steps, so that a pause, which can spoil two, is not taken for slowness.
   */
  double rate() {
    long span = times[count - 1] - times[0];
    if (count <= LEAST_ADVANCES || span < SHORTEST_MILLIS) {
      return Double.NaN;
    }
    int slowest = slowestStep(0);
    int second = slowestStep(slowest);
    return (progresses[count - 1] - progresses[0] - gain(slowest) - gain(second))
        / Math.max(1, span - millis(slowest) - millis(second));
  }

  private int slowestStep(int except) {
    int slowest = except == 1 ? 2 : 1;
    for (int step = slowest + 1; step < count; step++) {
      if (step != except && gain(step) * millis(slowest) < gain(slowest) * millis(step)) {
        slowest = step;
      }
    }
    return slowest;
  }

  private double gain(int step) {
    return progresses[step] - progresses[step - 1];
  }

  private long millis(int step) {
    return times[step] - times[step - 1];
  }
}

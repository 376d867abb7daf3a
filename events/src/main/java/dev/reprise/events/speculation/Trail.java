package dev.reprise.events.speculation;

import java.util.ArrayDeque;
import java.util.Deque;

/** An attempt's advances within the last quarter of its life: the window that its rate is from. */
final class Trail {
  static final long SHORTEST_MILLIS = 3_000;
  static final long LONGEST_MILLIS = 60_000;

  private record Advance(long time, float progress) {}

  private final Deque<Advance> later = new ArrayDeque<>(4);
  private Advance first;

  Trail(long time, float progress) {
    first = new Advance(time, progress);
  }

  void add(long time, float progress, long workingSince) {
    if (time <= workingSince) {
      later.clear();
      first = new Advance(time, progress);
    } else if (progress > last().progress()) {
      later.add(new Advance(time, progress));
      long width = Math.max(SHORTEST_MILLIS, Math.min(LONGEST_MILLIS, (time - workingSince) / 4));
      while (time - later.getFirst().time() >= width) {
        first = later.removeFirst();
      }
    }
  }

  double rate() {
    long span = last().time() - first.time();
    return span < SHORTEST_MILLIS
        ? Double.NaN
        : (last().progress() - first.progress()) / (double) span;
  }

  private Advance last() {
    return later.isEmpty() ? first : later.getLast();
  }
}

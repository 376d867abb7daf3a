package dev.reprise.mapreduce.sort;

import dev.reprise.mapreduce.sort.Entries.Field;

/** Sorts entries in place by one field, as a signed number, from the first bit that differs. */
final class RadixSort {
  private static final int MAX_DIGIT_BITS = 8;
  private static final int FEW = 24;

  private RadixSort() {}

  static void sort(Entries entries, int from, int to, Field field) {
    if (to - from <= FEW) {
      insert(entries, from, to, field);
      return;
    }
    long differing = differingBits(entries, from, to, field);
    if (differing == 0) {
      return;
    }
    // Never more buckets than entries.
    int bits = Math.min(MAX_DIGIT_BITS, Integer.SIZE - 1 - Integer.numberOfLeadingZeros(to - from));
    int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(differing) - bits);
    int[] ends = new int[1 << bits];
    findEnds(entries, from, to, field, shift, ends);
    distribute(entries, from, ends, field, shift);
    if (Long.numberOfTrailingZeros(differing) < shift) {
      int start = from;
      for (int end : ends) {
        if (end - start > 1) {
          sort(entries, start, end, field);
        }
        start = end;
      }
    }
  }

  private static long differingBits(Entries entries, int from, int to, Field field) {
    long first = entries.get(from, field);
    long differing = 0;
    for (int entry = from + 1; entry < to; entry++) {
      differing |= entries.get(entry, field) ^ first;
    }
    return differing;
  }

  private static void findEnds(
      Entries entries, int from, int to, Field field, int shift, int[] ends) {
    for (int entry = from; entry < to; entry++) {
      ends[digit(entries.get(entry, field), shift, ends.length)]++;
    }
    for (int digit = 0, end = from; digit < ends.length; digit++) {
      end += ends[digit];
      ends[digit] = end;
    }
  }

  /**
   * Each swap puts one entry in its bucket, and leaves the one that it displaced for a later sweep.
   * Following that one at once would make each read of memory wait for the last.
   */
  private static void distribute(Entries entries, int from, int[] ends, Field field, int shift) {
    int[] next = new int[ends.length];
    next[0] = from;
    System.arraycopy(ends, 0, next, 1, ends.length - 1);
    for (int left = ends[ends.length - 1] - from; left > 0; ) {
      for (int bucket = 0; bucket < ends.length; bucket++) {
        left -= ends[bucket] - next[bucket];
        for (int entry = next[bucket], end = ends[bucket]; entry < end; entry++) {
          entries.swap(entry, next[digit(entries.get(entry, field), shift, ends.length)]++);
        }
      }
    }
  }

  private static int digit(long value, int shift, int buckets) {
    return (int) ((value ^ Long.MIN_VALUE) >>> shift) & (buckets - 1);
  }

  private static void insert(Entries entries, int from, int to, Field field) {
    for (int entry = from + 1; entry < to; entry++) {
      long value = entries.get(entry, field);
      for (int place = entry; place > from && entries.get(place - 1, field) > value; place--) {
        entries.swap(place - 1, place);
      }
    }
  }
}

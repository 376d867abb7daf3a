package dev.reprise.mapreduce.sort;

import dev.reprise.mapreduce.sort.Entries.Field;
import org.apache.hadoop.util.Progressable;
import org.apache.hadoop.util.QuickSort;

/**
 * Puts records in the order that Hadoop's sort would, even those with equal keys. A radix sort does
 * so as long as such records are alike. If it meets some that are not, it is undone, and Hadoop's
 * quicksort runs from the same start, with the same answer to each comparison.
 */
final class StockOrder {
  /** So many are tried first, which mostly shows that a radix sort would be wasted. */
  private static final int SAMPLE = 2_048;

  /** Keys that agree for longer are left to the comparator. */
  private static final int MAX_SKIPPED = 16 * KeyOrder.PREFIX_BYTES;

  private final Entries entries;
  private final Progressable progress;

  private StockOrder(Entries entries, Progressable progress) {
    this.entries = entries;
    this.progress = progress;
  }

  static void sort(Entries entries, KeyOrder order, Progressable progress) {
    int count = entries.count();
    if (count > 1 && !(order.isKnown() && new StockOrder(entries, progress).tryRadix(count))) {
      new QuickSort().sort(entries, 0, count, progress);
    }
  }

  private boolean tryRadix(int count) {
    if (count > SAMPLE) {
      boolean isPromising = sortPartitions(SAMPLE);
      undo(SAMPLE);
      if (!isPromising) {
        return false;
      }
    }
    boolean isSorted = sortPartitions(count);
    if (!isSorted) {
      undo(count);
    }
    return isSorted;
  }

  private void undo(int count) {
    RadixSort.sort(entries, 0, count, Field.LATEST_FIRST);
    entries.loadPrefixes(0, count, 0);
  }

  /** This and the next two say false on meeting equal keys whose order matters. */
  private boolean sortPartitions(int count) {
    RadixSort.sort(entries, 0, count, Field.PARTITION);
    for (int start = 0, end; start < count; start = end) {
      end = endOfEqual(start, count, Field.PARTITION);
      if (!sortKeys(start, end, 0)) {
        return false;
      }
      progress.progress();
    }
    return true;
  }

  private boolean sortKeys(int from, int to, int skipped) {
    RadixSort.sort(entries, from, to, Field.PREFIX);
    for (int start = from, end; start < to; start = end) {
      end = endOfEqual(start, to, Field.PREFIX);
      if (end - start > 1 && !sortSamePrefix(start, end, skipped + KeyOrder.PREFIX_BYTES)) {
        return false;
      }
    }
    return true;
  }

  private boolean sortSamePrefix(int from, int to, int skipped) {
    if (entries.areAlike(from, to)) {
      entries.markRepeats(from + 1, to);
      return true;
    }
    if (KeyOrder.isWhole(entries.prefix(from))) {
      return false;
    }
    if (skipped < MAX_SKIPPED) {
      entries.loadPrefixes(from, to, skipped);
      return sortKeys(from, to, skipped);
    }
    new QuickSort().sort(entries, from, to, progress);
    for (int entry = from + 1; entry < to; entry++) {
      if (entries.compare(entry - 1, entry) == 0 && !entries.areAlike(entry - 1, entry + 1)) {
        return false;
      }
    }
    return true;
  }

  private int endOfEqual(int start, int limit, Field field) {
    long value = entries.get(start, field);
    int end = start + 1;
    while (end < limit && entries.get(end, field) == value) {
      end++;
    }
    return end;
  }
}

package dev.reprise.mapreduce.sort;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.hadoop.util.IndexedSortable;
import org.apache.hadoop.util.IndexedSorter;
import org.apache.hadoop.util.Progressable;
import org.apache.hadoop.util.QuickSort;
import org.jspecify.annotations.Nullable;

/**
 * Runs Hadoop's own quicksort over copies of the keys' first bytes, which lie side by side. Each
 * comparison has the answer that Hadoop's would, so even equal keys end in the same order.
 */
public final class PrefixSort implements IndexedSorter {
  /** Where a sort buffer has the record of an index. */
  public interface Records {
    byte[] bytes();

    int partition(int index);

    int keyStart(int index);

    int valueStart(int index);
  }

  private static final VarHandle BIG_ENDIAN =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final int WORDS = 3;

  /** The last byte of two words says how long the key is, or that it is longer than this. */
  private static final int PREFIX_BYTES = 2 * Long.BYTES - 1;

  private static final int LONGER = PREFIX_BYTES + 1;

  private final Records records;
  private final KeyLayout layout;
  private final IndexedSorter quicksort = new QuickSort();

  public PrefixSort(Records records, KeyLayout layout) {
    this.records = records;
    this.layout = layout;
  }

  @Override
  public void sort(IndexedSortable buffer, int from, int to) {
    sort(buffer, from, to, null);
  }

  @Override
  public void sort(IndexedSortable buffer, int from, int to, @Nullable Progressable progress) {
    // The job has sized its heap for Hadoop's sort, which needs none.
    if ((long) (to - from) * WORDS * Long.BYTES > spareHeap() / 4) {
      quicksort.sort(buffer, from, to, progress);
      return;
    }
    Prefixes prefixes = new Prefixes(copy(from, to), buffer);
    quicksort.sort(prefixes, 0, to - from, progress);
    prefixes.rearrange(from);
  }

  private static long spareHeap() {
    Runtime heap = Runtime.getRuntime();
    return heap.maxMemory() - heap.totalMemory() + heap.freeMemory();
  }

  /** For each record: its partition with its index, and two words of its key. */
  private long[] copy(int from, int to) {
    long[] words = new long[(to - from) * WORDS];
    byte[] bytes = records.bytes();
    for (int index = from, at = 0; index < to; index++, at += WORDS) {
      int key = records.keyStart(index);
      int start = layout.start(bytes, key);
      int length = layout.end(key, records.valueStart(index)) - start;
      words[at] = (long) records.partition(index) << Integer.SIZE | index;
      words[at + 1] = word(bytes, start, length) ^ layout.flip();
      words[at + 2] =
          (word(bytes, start + Long.BYTES, Math.min(PREFIX_BYTES, length) - Long.BYTES)
                  | Math.min(length, LONGER))
              ^ Long.MIN_VALUE;
    }
    return words;
  }

  /** Up to eight bytes, with zeros after them. */
  private static long word(byte[] bytes, int start, int length) {
    if (length <= 0) {
      return 0;
    }
    long all =
        start + Long.BYTES <= bytes.length
            ? (long) BIG_ENDIAN.get(bytes, start)
            : (long) BIG_ENDIAN.get(Arrays.copyOfRange(bytes, start, start + Long.BYTES), 0);
    return length >= Long.BYTES ? all : all & (-1L << (Long.SIZE - length * Byte.SIZE));
  }

  private static final class Prefixes implements IndexedSortable {
    private final long[] words;
    private final IndexedSortable buffer;

    Prefixes(long[] words, IndexedSortable buffer) {
      this.words = words;
      this.buffer = buffer;
    }

    @Override
    public int compare(int left, int right) {
      int a = left * WORDS;
      int b = right * WORDS;
      int partitions = (int) (words[a] >> Integer.SIZE) - (int) (words[b] >> Integer.SIZE);
      if (partitions != 0) {
        return partitions;
      }
      if (words[a + 1] != words[b + 1]) {
        return words[a + 1] < words[b + 1] ? -1 : 1;
      }
      if (words[a + 2] != words[b + 2]) {
        return words[a + 2] < words[b + 2] ? -1 : 1;
      }
      return (byte) words[a + 2] == LONGER ? buffer.compare((int) words[a], (int) words[b]) : 0;
    }

    @Override
    public void swap(int left, int right) {
      for (int word = 0; word < WORDS; word++) {
        long kept = words[left * WORDS + word];
        words[left * WORDS + word] = words[right * WORDS + word];
        words[right * WORDS + word] = kept;
      }
    }

    /** Puts the buffer's records in this order, one cycle at a time. */
    void rearrange(int from) {
      for (int first = 0; first < words.length / WORDS; first++) {
        int place = first;
        for (int source = (int) words[place * WORDS] - from;
            source != first;
            source = (int) words[place * WORDS] - from) {
          words[place * WORDS] = (long) from + place;
          buffer.swap(from + place, from + source);
          place = source;
        }
        words[place * WORDS] = (long) from + place;
      }
    }
  }
}

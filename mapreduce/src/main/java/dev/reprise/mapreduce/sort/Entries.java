package dev.reprise.mapreduce.sort;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.hadoop.util.IndexedSortable;

/**
 * What a sort moves in place of the records. An entry is two words: a prefix of the key, and the
 * record's partition with its offset. As in Hadoop's buffer, the last to arrive is the first.
 */
final class Entries implements IndexedSortable {
  static final int BYTES = 2 * Long.BYTES;

  /** What entries can be sorted by: some bits of one of their words. */
  record Field(int word, long mask) {
    static final Field PREFIX = new Field(0, -1L);
    static final Field PARTITION = new Field(Long.BYTES, -1L << Integer.SIZE);
    static final Field LATEST_FIRST = new Field(Long.BYTES, -1L >>> Integer.SIZE);
  }

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

  /** No key has this prefix. */
  private static final long REPEAT = -1;

  private final byte[] bytes;
  private final int base;
  private final KeyOrder order;

  /** The entries fill the array from {@code base} to its end. */
  Entries(byte[] bytes, int base, KeyOrder order) {
    this.bytes = bytes;
    this.base = base;
    this.order = order;
  }

  static void write(byte[] bytes, int at, long prefix, int partition, int offset) {
    WORDS.set(bytes, at, prefix);
    WORDS.set(
        bytes, at + Long.BYTES, ((long) partition << Integer.SIZE) | (Integer.MAX_VALUE - offset));
  }

  int count() {
    return (bytes.length - base) / BYTES;
  }

  long get(int entry, Field field) {
    return word(entry, field.word()) & field.mask();
  }

  long prefix(int entry) {
    return word(entry, 0);
  }

  int partition(int entry) {
    return (int) (word(entry, Long.BYTES) >>> Integer.SIZE);
  }

  int offset(int entry) {
    return Integer.MAX_VALUE - (int) word(entry, Long.BYTES);
  }

  private long word(int entry, int word) {
    return (long) WORDS.get(bytes, base + entry * BYTES + word);
  }

  int keyLength(int record) {
    return Lengths.read(bytes, record);
  }

  int valueLength(int record) {
    return Lengths.read(bytes, record + Lengths.size(keyLength(record)));
  }

  int keyStart(int record) {
    return record + Lengths.size(keyLength(record)) + Lengths.size(valueLength(record));
  }

  int end(int record) {
    return keyStart(record) + keyLength(record) + valueLength(record);
  }

  void loadPrefixes(int from, int to, int skipped) {
    for (int entry = from; entry < to; entry++) {
      int record = offset(entry);
      long prefix = order.prefix(bytes, keyStart(record), keyLength(record), skipped);
      WORDS.set(bytes, base + entry * BYTES, prefix);
    }
  }

  /** Whether the records are the same to the byte, so that nothing can tell their order. */
  boolean areAlike(int from, int to) {
    int first = offset(from);
    int length = end(first) - first;
    for (int entry = from + 1; entry < to; entry++) {
      int other = offset(entry);
      if (length > base - other || !haveSameBytes(first, other, length)) {
        return false;
      }
    }
    return true;
  }

  private boolean haveSameBytes(int left, int right, int length) {
    if (length < Long.BYTES || length > 2 * Long.BYTES) {
      return Arrays.equals(bytes, left, left + length, bytes, right, right + length);
    }
    // Two words that may overlap cover a short record, for less than the call would cost.
    int last = length - Long.BYTES;
    return (long) WORDS.get(bytes, left) == (long) WORDS.get(bytes, right)
        && (long) WORDS.get(bytes, left + last) == (long) WORDS.get(bytes, right + last);
  }

  /** Notes that records are alike to the one before, which spares reading them again. */
  void markRepeats(int from, int to) {
    for (int entry = from; entry < to; entry++) {
      WORDS.set(bytes, base + entry * BYTES, REPEAT);
    }
  }

  boolean isRepeat(int entry) {
    return prefix(entry) == REPEAT;
  }

  @Override
  public int compare(int left, int right) {
    int partitions = partition(left) - partition(right);
    if (partitions != 0) {
      return partitions;
    }
    long prefix = prefix(left);
    if (prefix != prefix(right)) {
      return prefix < prefix(right) ? -1 : 1;
    }
    return KeyOrder.isWhole(prefix) ? 0 : compareKeys(offset(left), offset(right));
  }

  private int compareKeys(int left, int right) {
    return order.compare(
        bytes, keyStart(left), keyLength(left), bytes, keyStart(right), keyLength(right));
  }

  @Override
  public void swap(int left, int right) {
    int a = base + left * BYTES;
    int b = base + right * BYTES;
    long prefix = (long) WORDS.get(bytes, a);
    long place = (long) WORDS.get(bytes, a + Long.BYTES);
    WORDS.set(bytes, a, (long) WORDS.get(bytes, b));
    WORDS.set(bytes, a + Long.BYTES, (long) WORDS.get(bytes, b + Long.BYTES));
    WORDS.set(bytes, b, prefix);
    WORDS.set(bytes, b + Long.BYTES, place);
  }
}

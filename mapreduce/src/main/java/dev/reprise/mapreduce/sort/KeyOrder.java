package dev.reprise.mapreduce.sort;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;

/**
 * A job's order of keys, and prefixes that settle most comparisons without its comparator. A prefix
 * is seven bytes of a key, and an eighth that says how many the key has or that more follow. Keys
 * whose prefixes differ are in the order of those, as signed numbers.
 */
public final class KeyOrder {
  static final int PREFIX_BYTES = Long.BYTES - 1;

  private static final int MORE_FOLLOW = PREFIX_BYTES + 1;
  private static final VarHandle BIG_ENDIAN =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private enum Layout {
    TEXT,
    BYTES,
    INT,
    LONG,
    UNKNOWN
  }

  /** Not their subclasses, which may order as they like. */
  private static final Map<Class<?>, Layout> LAYOUTS =
      Map.of(
          Text.Comparator.class, Layout.TEXT,
          BytesWritable.Comparator.class, Layout.BYTES,
          IntWritable.Comparator.class, Layout.INT,
          LongWritable.Comparator.class, Layout.LONG);

  private final RawComparator<?> comparator;
  private final Layout layout;

  public KeyOrder(RawComparator<?> comparator) {
    this.comparator = comparator;
    this.layout = LAYOUTS.getOrDefault(comparator.getClass(), Layout.UNKNOWN);
  }

  /** Whether the order is known to be that of the keys' bytes. If not, all have one prefix. */
  public boolean isKnown() {
    return layout != Layout.UNKNOWN;
  }

  int compare(byte[] left, int leftAt, int leftLength, byte[] right, int rightAt, int rightLength) {
    return comparator.compare(left, leftAt, leftLength, right, rightAt, rightLength);
  }

  /** Whether keys that share this prefix are equal. */
  static boolean isWhole(long prefix) {
    return (byte) prefix != MORE_FOLLOW;
  }

  /** The prefix of what is left of a serialized key after {@code skipped} bytes that count. */
  long prefix(byte[] bytes, int key, int length, int skipped) {
    if (layout == Layout.UNKNOWN) {
      return MORE_FOLLOW;
    }
    if (layout == Layout.INT || layout == Layout.LONG) {
      long word = word(bytes, key + skipped, (layout == Layout.INT ? 4 : 8) - skipped);
      return skipped == 0 ? word : word ^ Long.MIN_VALUE;
    }
    int start =
        skipped
            + (layout == Layout.TEXT ? WritableUtils.decodeVIntSize(bytes[key]) : Integer.BYTES);
    return word(bytes, key + start, length - start) ^ Long.MIN_VALUE;
  }

  private static long word(byte[] bytes, int start, int length) {
    if (length <= 0) {
      return 0;
    }
    long all =
        start <= bytes.length - Long.BYTES
            ? (long) BIG_ENDIAN.get(bytes, start)
            : (long) BIG_ENDIAN.get(Arrays.copyOfRange(bytes, start, start + Long.BYTES), 0);
    int kept = Math.min(length, PREFIX_BYTES);
    return (all & (-1L << (Long.SIZE - kept * Byte.SIZE))) | Math.min(length, MORE_FOLLOW);
  }
}

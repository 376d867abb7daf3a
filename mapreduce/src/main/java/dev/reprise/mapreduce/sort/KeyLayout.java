package dev.reprise.mapreduce.sort;

import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;

/**
 * The comparators whose order is known to be that of a key's bytes, and which of the bytes count.
 */
public enum KeyLayout {
  TEXT(Text.Comparator.class),
  BYTES(BytesWritable.Comparator.class),
  INT(IntWritable.Comparator.class),
  LONG(LongWritable.Comparator.class);

  private final Class<?> comparator;

  KeyLayout(Class<?> comparator) {
    this.comparator = comparator;
  }

  /** Not for a subclass, which may order as it likes. */
  public static Optional<KeyLayout> of(RawComparator<?> comparator) {
    return Stream.of(values())
        .filter(layout -> layout.comparator == comparator.getClass())
        .findFirst();
  }

  /** Where the bytes that count begin. */
  int start(byte[] bytes, int key) {
    return switch (this) {
      case TEXT -> key + WritableUtils.decodeVIntSize(bytes[key]);
      case BYTES -> key + Integer.BYTES;
      case INT, LONG -> key;
    };
  }

  /** Where they end. */
  int end(int key, int value) {
    return switch (this) {
      case TEXT, BYTES -> value;
      case INT -> key + Integer.BYTES;
      case LONG -> key + Long.BYTES;
    };
  }

  /** What turns the order of the first eight into that of a signed number. */
  long flip() {
    return this == TEXT || this == BYTES ? Long.MIN_VALUE : 0;
  }
}

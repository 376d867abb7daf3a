package dev.reprise.mapreduce.sort;

import org.apache.hadoop.io.WritableUtils;

/**
 * The lengths of key and value that begin a record of map output. They are Hadoop's variable-length
 * integers, here in arrays, because its own methods take a stream.
 */
final class Lengths {
  static final int MIN_BYTES = 2;
  static final int MAX_BYTES = 10;

  /** Less the number of bytes that follow, this is the first byte of a length above 127. */
  private static final int LONG_FORM = -112;

  private Lengths() {}

  static int size(int length) {
    return length <= Byte.MAX_VALUE ? 1 : WritableUtils.getVIntSize(length);
  }

  /** Returns where it ends. */
  static int write(byte[] bytes, int at, int length) {
    if (length <= Byte.MAX_VALUE) {
      bytes[at] = (byte) length;
      return at + 1;
    }
    int digits = size(length) - 1;
    bytes[at] = (byte) (LONG_FORM - digits);
    for (int digit = 0; digit < digits; digit++) {
      bytes[at + digits - digit] = (byte) (length >>> (digit * Byte.SIZE));
    }
    return at + 1 + digits;
  }

  /** How many more bytes belong to a length that begins so. */
  static int digitsAfter(byte first) {
    return Math.max(0, LONG_FORM - first);
  }

  /** Negative for the mark at a segment's end. */
  static int read(byte[] bytes, int at) {
    int first = bytes[at];
    if (first >= LONG_FORM) {
      return first;
    }
    int length = 0;
    for (int digit = 1; digit <= LONG_FORM - first; digit++) {
      length = (length << Byte.SIZE) | Byte.toUnsignedInt(bytes[at + digit]);
    }
    return length;
  }
}

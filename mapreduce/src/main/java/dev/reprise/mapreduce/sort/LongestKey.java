package dev.reprise.mapreduce.sort;

/** Follows the records of a segment through its blocks, and holds none of them. */
public final class LongestKey {
  private long longest;
  private long toSkip;
  private long keyLength;
  private long length;
  private int digitsLeft;
  private boolean isValueLength;

  public long length() {
    return longest;
  }

  public void scan(byte[] block, int count) {
    for (int at = 0; at < count; ) {
      if (toSkip == 0) {
        addToLength(block[at++]);
      } else {
        int step = (int) Math.min(toSkip, count - at);
        at += step;
        toSkip -= step;
      }
    }
  }

  private void addToLength(byte next) {
    if (digitsLeft > 0) {
      length = (length << Byte.SIZE) | Byte.toUnsignedInt(next);
      digitsLeft--;
    } else {
      digitsLeft = Lengths.digitsAfter(next);
      length = digitsLeft == 0 ? next : 0;
    }
    if (digitsLeft > 0) {
      return;
    }
    if (length < 0 || length > Integer.MAX_VALUE) {
      // The segment's end, or damage that its checksum will show.
      toSkip = Long.MAX_VALUE;
    } else if (isValueLength) {
      toSkip = keyLength + length;
    } else {
      keyLength = length;
      longest = Math.max(longest, length);
    }
    isValueLength = !isValueLength;
  }
}

package dev.reprise.mapreduce.sort;

import java.lang.ref.SoftReference;

/** The array that one map hands to the next, since allocating it is much of what a map costs. */
public final class SortMemory {
  private static SoftReference<byte[]> spare = new SoftReference<>(null);

  private SortMemory() {}

  /** Frees the memory for an attempt that is not a map. */
  public static synchronized void release() {
    spare.clear();
  }

  /** The size of what waits for the next map. */
  public static synchronized int keptBytes() {
    byte[] bytes = spare.get();
    return bytes == null ? 0 : bytes.length;
  }

  /** An array of either size: the kept one if it will do, and otherwise a small one. */
  static synchronized byte[] take(int small, int full) {
    int kept = keptBytes();
    byte[] bytes = kept == small || kept == full ? spare.get() : null;
    spare.clear();
    return bytes == null ? new byte[small] : bytes;
  }

  static synchronized void give(byte[] bytes) {
    spare = new SoftReference<>(bytes);
  }
}

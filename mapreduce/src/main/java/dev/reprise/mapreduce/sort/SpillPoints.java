package dev.reprise.mapreduce.sort;

/**
 * Says after which records Hadoop's collector would spill, since what a combiner makes and counts
 * depends on that. Hadoop's buffer is a ring, and the few bytes that it loses to alignment and at
 * the ring's end count towards a spill, so this follows where in the ring each record would lie.
 */
final class SpillPoints {
  private static final int ENTRY = Entries.BYTES;

  private final int ring;
  private final int limit;
  private long position;
  private long used;

  SpillPoints(int ring, float spillShare) {
    this.ring = ring;
    this.limit = (int) ((float) ring * spillShare);
    startAt(0);
  }

  void add(int keyLength, int pairLength) {
    // A key is never split at the ring's end.
    long lost = position + keyLength > ring ? ring - position : 0;
    position += lost + pairLength;
    position -= position > ring ? ring : 0;
    used += lost + pairLength + ENTRY;
  }

  boolean isDue() {
    return used >= limit;
  }

  /** Hadoop divides what is free between entries and records, by the mean length so far. */
  void spilledWhenDue(long meanPairLength) {
    long free = Math.max(0, ring - used);
    long forEntries = Math.min(free / 2, free / (ENTRY + meanPairLength) * ENTRY);
    startAt((position + Math.max(forEntries, 2 * ENTRY - 1)) % ring);
  }

  void spilledForRoom() {
    startAt(position);
  }

  void spilledOneRecord() {
    startAt(0);
  }

  private void startAt(long start) {
    position = start;
    used = start % ENTRY + ENTRY;
  }
}

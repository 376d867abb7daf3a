package dev.reprise.recovery;

import java.io.IOException;

/** A reader has asked for events that a session's journal has dropped. */
public final class TrimmedException extends IOException {
  private static final long serialVersionUID = 1;

  private final long base;

  TrimmedException(long after, long base) {
    super("event " + (after + 1) + " has been dropped; the journal now begins after event " + base);
    this.base = base;
  }

  /** The position of the last event that was dropped. */
  public long base() {
    return base;
  }
}

package dev.reprise.recovery;

import java.io.IOException;

/** A history that cannot be read. The message names the file, the offset and the fault. */
public final class HistoryException extends IOException {
  private static final long serialVersionUID = 1;

  HistoryException(String file, long offset, String fault) {
    super(file + ", offset " + offset + ": " + fault);
  }
}

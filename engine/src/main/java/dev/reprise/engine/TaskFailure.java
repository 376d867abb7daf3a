package dev.reprise.engine;

import java.io.IOException;

/**
 * Fails an attempt that has left its worker as it found it, so that the worker is kept. The message
 * is the whole reason.
 */
public final class TaskFailure extends IOException {
  private static final long serialVersionUID = 1;

  public TaskFailure(String reason) {
    super(reason);
  }
}

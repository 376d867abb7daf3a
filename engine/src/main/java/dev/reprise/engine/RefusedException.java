package dev.reprise.engine;

import java.io.IOException;

/**
 * A request that is wrong or cannot be met, so that asking again will not help. It has no stack
 * trace, so a program that prints it prints one line.
 */
public class RefusedException extends IOException {
  private static final long serialVersionUID = 1;

  public RefusedException(String reason) {
    super(reason);
    setStackTrace(new StackTraceElement[0]);
  }
}

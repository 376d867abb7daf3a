package dev.reprise.engine;

/** Fails a task for good, because another attempt would be useless or unsafe. */
public final class NoRetryException extends Exception {
  private static final long serialVersionUID = 1;

  /** The message is the whole reason shown to the user. */
  public NoRetryException(String reason) {
    super(reason);
  }
}

package dev.reprise.mapreduce;

import java.io.IOException;

/**
 * Why a job is not submitted. It has no stack trace, so a program that prints it prints one line.
 */
public final class Refusal extends IOException {
  private static final long serialVersionUID = 1;

  public Refusal(String reason) {
    super(reason);
    setStackTrace(new StackTraceElement[0]);
  }
}

package dev.reprise.bench.workload;

import java.util.Locale;

/** What can be timed. {@link Workloads} defines each. */
public enum Workload {
  TINY,
  MANY,
  WORDCOUNT,
  TERAGEN,
  TERASORT,
  CRASH;

  public boolean writesOutput() {
    return switch (this) {
      case TINY, WORDCOUNT, TERAGEN, TERASORT -> true;
      case MANY, CRASH -> false;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

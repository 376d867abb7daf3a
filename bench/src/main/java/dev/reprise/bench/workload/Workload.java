package dev.reprise.bench.workload;

import java.util.Locale;

/** What can be timed. {@link Workloads} defines each. */
public enum Workload {
  TINY,
  MANY,
  WORDCOUNT,
  TERAGEN,
  TERASORT,
  CRASH,
  STRAGGLER;

  public boolean writesOutput() {
    return switch (this) {
      case TINY, WORDCOUNT, TERAGEN, TERASORT, STRAGGLER -> true;
      case MANY, CRASH -> false;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

package dev.reprise.bench.speculation;

import java.util.Locale;

/** What is wrong in a scenario. */
enum Trouble {
  /** One node runs everything 3 to 10 times slower. */
  SLOW_NODE,
  /** No straggler, but that node is not there at all: what its lost capacity alone costs. */
  ABSENT_NODE,
  /**
   * One to three attempts stop at 70 to 98% for 5 to 20 times a task's length, but go on reporting.
   */
  LATE_STALL,
  /** One to three attempts stop at 10 to 90% and say no more, until the task's timeout. */
  SILENT_ATTEMPT,
  /** A tenth of the tasks have 3 to 10 times the input. */
  SKEWED_INPUT,
  /** The same, but their input's size does not show it. */
  HIDDEN_SKEW,
  NO_STRAGGLER;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}

package dev.reprise.bench.all;

import java.util.Locale;

/** The parts of a whole run, in their order. Those from JOBS to SESSION share a cluster. */
enum Part {
  LOCAL("Local mode"),
  JOBS("Whole jobs"),
  CRASH("A master crash"),
  WIDER("Wider workloads"),
  STRAGGLER("A straggler"),
  SESSION("Sessions"),
  ENGINE("The embedded engine"),
  FAILOVER("Failover"),
  RECOVERY("Recovery"),
  HISTORY("Histories"),
  INTERFACES("Commands, REST, the Java API and the page"),
  SPECULATION("Speculation");

  private final String title;

  Part(String title) {
    this.title = title;
  }

  String title() {
    return title;
  }

  boolean hasGoals() {
    return this == LOCAL || this == JOBS || this == CRASH;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

package dev.reprise.bench.cluster;

import java.util.Locale;

/** What runs a MapReduce job. */
public enum Engine {
  REPRISE,
  STOCK,
  TEZ;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

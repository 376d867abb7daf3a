package dev.reprise.bench.engine;

import java.util.Locale;

/** What runs the empty tasks. Each peer follows the part of Reprise that it is compared with. */
enum Contender {
  THREADS("Reprise, 2 threads"),
  MRAPP("Hadoop's MRApp"),
  WORKERS("Reprise, 2 worker processes"),
  SPARK("Spark, local[2]");

  private final String title;

  Contender(String title) {
    this.title = title;
  }

  String title() {
    return title;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

package dev.reprise.bench.cluster;

import java.nio.file.Path;
import java.time.Duration;

/**
 * How to run a cluster.
 *
 * @param folder holds all state and logs
 * @param timeLimit for each job, and each other command
 */
public record ClusterSettings(Path folder, int nodes, int firstPort, Duration timeLimit) {
  /** The cluster script takes this many consecutive ports. */
  public static final int PORTS = 10;

  /** The clients' logs. */
  public Path logs() {
    return folder.resolve("client-logs");
  }

  /** Local files that the benchmark needs for a moment. */
  public Path scratch() {
    return folder.resolve("scratch");
  }

  Path hadoopFolder() {
    return folder.resolve("hadoop");
  }

  int resourceManagerWebPort() {
    return firstPort + 6;
  }
}

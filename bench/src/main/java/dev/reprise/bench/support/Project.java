package dev.reprise.bench.support;

import java.nio.file.Path;

/** Where things lie in the source tree. */
public record Project(Path root) {
  /** The tree whose {@code bin/bench} started this process. */
  public static Project current() {
    return new Project(Path.of(System.getProperty("reprise.root", "")).toAbsolutePath());
  }

  public Path repriseScript() {
    return root.resolve("bin/reprise");
  }

  /** The jars that the distribution takes from Hadoop, which include ZooKeeper's. */
  public Path hadoopJars() {
    return root.resolve("cli/target/reprise/hadoop");
  }

  public Path examplesJar() {
    return root.resolve("cli/target/reprise/examples/hadoop-mapreduce-examples.jar");
  }

  public Path clusterScript() {
    return root.resolve("bench/cluster/cluster");
  }

  /** Programs that are compiled only when a benchmark has fetched the peer that they drive. */
  public Path peers() {
    return root.resolve("bench/peers");
  }

  public Path benchJar() {
    return root.resolve("bench/target/reprise-bench.jar");
  }

  public Path defaultWorkFolder() {
    return root.resolve("bench/target/work");
  }
}

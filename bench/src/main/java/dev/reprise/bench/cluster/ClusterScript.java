package dev.reprise.bench.cluster;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Builds calls of {@code bench/cluster/cluster}. */
record ClusterScript(Path file, ClusterSettings settings) {
  ProcessBuilder command(String... arguments) {
    ProcessBuilder command = new ProcessBuilder(file.toString());
    command.command().addAll(List.of(arguments));
    Map<String, String> environment = command.environment();
    environment.put("CLUSTER_DIR", settings.hadoopFolder().toString());
    environment.put("CLUSTER_NODES", Integer.toString(settings.nodes()));
    environment.put("CLUSTER_PORT", Integer.toString(settings.firstPort()));
    // The caller's shell must not change what is measured.
    environment.remove("CLUSTER_SLOTS");
    environment.remove("HADOOP_CLASSPATH");
    environment.remove("HADOOP_CLIENT_OPTS");
    // Hadoop runs on the Java that the report names.
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    return command;
  }
}

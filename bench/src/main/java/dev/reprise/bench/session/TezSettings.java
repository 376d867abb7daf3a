package dev.reprise.bench.session;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The two ways in which a Tez session is run, each as {@code name=value} in order of name. Recovery
 * stays on.
 */
final class TezSettings {
  private TezSettings() {}

  /** Its defaults, but for what makes a session warm. */
  static List<String> warm() {
    return listed(warmSettings());
  }

  private static Map<String, String> warmSettings() {
    Map<String, String> settings = new TreeMap<>();
    settings.put("tez.am.mode.session", "true");
    // The containers are never given back, so their JVMs stay warm.
    settings.put("tez.am.session.min.held-containers", "1");
    settings.put("tez.am.container.idle.release-timeout-min.millis", "600000");
    settings.put("tez.am.container.idle.release-timeout-max.millis", "600000");
    return settings;
  }

  /** What an expert sets for the shortest jobs. */
  static List<String> tuned(Map<String, String> changes) {
    Map<String, String> settings = warmSettings();
    settings.put("tez.am.container.reuse.locality.delay-allocation-millis", "0");
    settings.put("tez.am.container.reuse.non-local-fallback.enabled", "true");
    // Containers poll for tasks and events, and the client polls until its DAG runs.
    settings.put("tez.task.get-task.sleep.interval-ms.max", "5");
    settings.put("tez.task.am.heartbeat.interval-ms.max", "5");
    settings.put("tez.dag.status.pollinterval-ms", "5");
    // Otherwise each task clears 100 MB to sort 10 KB.
    settings.put("tez.runtime.pipelined.sorter.lazy-allocate.memory", "true");
    // Closing a file on HDFS may otherwise sleep for 400 ms. Reprise shortens that by itself.
    settings.put("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", "5");
    settings.put("dfs.client.block.write.locateFollowingBlock.retries", "12");
    settings.putAll(changes);
    return listed(settings);
  }

  private static List<String> listed(Map<String, String> settings) {
    return settings.entrySet().stream().map(each -> each.getKey() + "=" + each.getValue()).toList();
  }
}

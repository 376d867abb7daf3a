package dev.reprise.yarn;

import org.apache.hadoop.conf.Configuration;

/** Where a setting of Hadoop's comes from. */
public final class Sources {
  private Sources() {}

  /** Whether the value comes from anywhere but the defaults inside Hadoop's jars. */
  public static boolean isSetByUser(Configuration conf, String key) {
    String[] sources = conf.getPropertySources(key);
    return conf.getRaw(key) != null
        && (sources == null || sources.length == 0 || !sources[0].endsWith("-default.xml"));
  }
}

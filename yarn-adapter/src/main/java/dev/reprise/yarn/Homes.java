package dev.reprise.yarn;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Where a user's uploads of Reprise, sessions and, by default, histories are kept. */
public final class Homes {
  /** The one place in which every user of a cluster can be expected to write. */
  private static final String STAGING_DIR = "yarn.app.mapreduce.am.staging-dir";

  private Homes() {}

  public static Path of(Configuration conf) throws IOException {
    Path home =
        new Path(
            conf.get(STAGING_DIR, "/tmp/hadoop-yarn/staging")
                + "/"
                + UserGroupInformation.getCurrentUser().getShortUserName()
                + "/.reprise");
    return home.getFileSystem(conf).makeQualified(home);
  }

  public static Path histories(Configuration conf) throws IOException {
    return new Path(of(conf), "history");
  }

  public static Path jars(Configuration conf) throws IOException {
    return new Path(of(conf), "lib");
  }

  /** The cluster's settings, for a client that has none of its own. */
  public static Configuration clusterSettings() {
    Configuration conf = new YarnConfiguration();
    conf.addResource("mapred-site.xml");
    return conf;
  }
}

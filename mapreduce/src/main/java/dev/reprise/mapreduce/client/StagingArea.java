package dev.reprise.mapreduce.client;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.v2.util.MRApps;
import org.apache.hadoop.security.UserGroupInformation;

/** Where Hadoop stages the current user's jobs on a cluster. */
final class StagingArea {
  private StagingArea() {}

  static Path of(Configuration conf) throws IOException {
    return MRApps.getStagingAreaDir(conf, UserGroupInformation.getCurrentUser().getShortUserName());
  }

  /** For a job that is about to be staged there. */
  static String prepare(Configuration conf) throws IOException {
    Path area = of(conf);
    PromptClose.apply(area.getFileSystem(conf));
    return area.toString();
  }
}

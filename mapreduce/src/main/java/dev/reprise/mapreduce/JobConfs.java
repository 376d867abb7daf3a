package dev.reprise.mapreduce;

import java.io.File;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Reads configuration without parsing any file twice. */
public final class JobConfs {
  private JobConfs() {}

  /** These classes add default resources, each of which makes every configuration parse again. */
  public static void loadHadoopDefaults() {
    HdfsConfiguration.init();
    var unused = new YarnConfiguration(new JobConf(false));
  }

  public static JobConf load(File file) {
    loadHadoopDefaults();
    return new JobConf(new Path(file.getAbsoluteFile().toURI()));
  }
}

package dev.reprise.mapreduce;

import java.io.File;
import java.io.InputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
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

  /** As {@link #load}, for a process that reads many, and so parses Hadoop's defaults just once. */
  public static JobConf loadAgain(InputStream settings) {
    JobConf conf = new JobConf(Defaults.PARSED);
    conf.addResource(settings, MRJobConfig.JOB_CONF_FILE);
    return conf;
  }

  private static final class Defaults {
    static final Configuration PARSED = parse();

    private static Configuration parse() {
      loadHadoopDefaults();
      Configuration conf = new Configuration();
      var unused = conf.size();
      return conf;
    }
  }
}

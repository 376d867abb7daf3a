package dev.reprise.mapreduce.client;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.LocalJobRunner;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.security.Credentials;
import org.jspecify.annotations.Nullable;

/** Runs jobs under a master in this process, which all its clients share. */
final class LocalTarget implements Target {
  private final Configuration conf;
  private @Nullable ClientProtocol stock;

  LocalTarget(Configuration conf) {
    this.conf = conf;
    // Hadoop does not stage a jar that is on the staging file system, so a wildcard would miss it.
    conf.setBoolean(Job.USE_WILDCARD_FOR_LIBJARS, false);
  }

  @Override
  public synchronized ClientProtocol stock() throws IOException {
    if (stock == null) {
      // A copy, because it changes the number of maps.
      stock = new LocalJobRunner(new JobConf(conf));
    }
    return stock;
  }

  @Override
  public String systemDir() {
    return "file:///";
  }

  @Override
  public String stagingArea() throws IOException {
    return new org.apache.hadoop.fs.Path(LocalRun.of(conf).state().jobs().toUri()).toString();
  }

  @Override
  public JobID newJobId() throws IOException {
    return LocalRun.of(conf).newJobId();
  }

  @Override
  public void submit(JobID id, String staging, Credentials credentials) throws IOException {
    LocalRun.of(conf).submit(id, new JobConf(conf), credentials);
  }

  @Override
  public @Nullable Handle find(JobID id) {
    return LocalRun.find(id.toString());
  }

  @Override
  public void close() {}
}

package dev.reprise.mapreduce.client;

import dev.reprise.engine.Services;
import dev.reprise.yarn.RuntimeJars;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.URL;
import org.slf4j.LoggerFactory;

/**
 * What a submission to YARN needs whatever the job, done on a second thread while Hadoop stages the
 * job's files. Most of it is the first use of some library, which takes a fresh client 0.2 s.
 */
final class SubmissionWarmUp {
  private final Future<?> done = Services.inBackground("warm-up", SubmissionWarmUp::useEachOnce);

  /** Two threads that initialise YARN's classes at once could deadlock. */
  void await() throws InterruptedException {
    try {
      done.get();
    } catch (ExecutionException e) {
      // The submission meets the same fault, and reports it in its place.
      LoggerFactory.getLogger(SubmissionWarmUp.class).debug("The warm-up failed", e);
    }
  }

  private static List<Object> useEachOnce() throws IOException {
    new Configuration(false).writeXml(OutputStream.nullOutputStream());
    return List.of(
        URL.newInstance("hdfs", "", 0, "/").toString(),
        Resource.newInstance(1, 1),
        RuntimeJars.nameOf(RuntimeJars.reprise()),
        RuntimeJars.nameOf(RuntimeJars.rocksDb()));
  }
}

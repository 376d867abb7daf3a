package dev.reprise.mapreduce.client;

import dev.reprise.engine.client.JobReplica;
import dev.reprise.proto.StopAttempt;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobPriority;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.security.Credentials;
import org.jspecify.annotations.Nullable;

/** Where jobs run. */
interface Target extends Closeable {
  /** A job as its client follows it. */
  interface Handle {
    JobReplica replica();

    /** Returns why it is too late, or the empty string. */
    String kill(String reason) throws IOException, InterruptedException;

    /** Likewise for one attempt. */
    String stop(StopAttempt request) throws IOException;

    Listing listing() throws IOException;

    default void listingChanged() {}
  }

  /** What is known of a job beside its events. */
  record Listing(
      String queue, JobPriority priority, String jobFile, String trackingUrl, String historyFile) {}

  /** Hadoop's own client for this target, which answers what is not about a job of Reprise. */
  ClientProtocol stock() throws IOException;

  /** Any path on the file system that holds the staging area. */
  String systemDir() throws IOException, InterruptedException;

  String stagingArea() throws IOException, InterruptedException;

  JobID newJobId() throws IOException, InterruptedException;

  void submit(JobID id, String staging, Credentials credentials)
      throws IOException, InterruptedException;

  default JobStatus[] allJobs() throws IOException, InterruptedException {
    return stock().getAllJobs();
  }

  default void setPriority(JobID id, String priority) throws IOException, InterruptedException {
    stock().setJobPriority(id, priority);
    Optional.ofNullable(find(id)).ifPresent(Handle::listingChanged);
  }

  /** The job, if it is one of Reprise's. */
  @Nullable Handle find(JobID id) throws IOException, InterruptedException;
}

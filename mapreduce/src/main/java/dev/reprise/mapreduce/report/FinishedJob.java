package dev.reprise.mapreduce.report;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.client.JobLedger;
import dev.reprise.state.Job;
import dev.reprise.state.Stage;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;

/**
 * All that goes into a job's files for the history server.
 *
 * @param submitTime when YARN took the application
 */
public record FinishedJob(Job job, JobLedger ledger, JobConf conf, String queue, long submitTime) {
  JobID id() {
    return JobID.forName(job.id());
  }

  Stage stage(String name) {
    return requireNonNull(job.stage(name));
  }
}

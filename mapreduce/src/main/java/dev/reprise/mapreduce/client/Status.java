package dev.reprise.mapreduce.client;

import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.report.Reports;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobState;
import dev.reprise.proto.JobSummary;
import dev.reprise.state.Job;
import dev.reprise.state.State;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobPriority;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** A job's status from its replica. Hadoop keeps the setters from all but subclasses. */
final class Status extends JobStatus {
  Status(JobID id, Reports reports, Target.Listing listing, Configuration conf) {
    super(
        id,
        reports.progress(Names.SETUP),
        reports.progress(Names.MAP),
        reports.progress(Names.REDUCE),
        reports.progress(Names.COMMIT),
        reports.state(),
        listing.priority(),
        spec(reports).map(JobSpec::getUser).orElseGet(() -> conf.get(MRJobConfig.USER_NAME, "")),
        spec(reports).map(JobSpec::getName).orElseGet(() -> conf.get(MRJobConfig.JOB_NAME, "")),
        listing.queue(),
        listing.jobFile(),
        listing.trackingUrl(),
        reports.isUber(),
        listing.historyFile());
    Job job = reports.view().job();
    if (job != null) {
      setStartTime(job.submitTime());
      setFinishTime(job.finishTime());
    }
    if (!reports.view().reason().isEmpty()) {
      setFailureInfo(reports.view().reason());
    }
  }

  /** As a session lists it. */
  Status(JobSummary job, String user, String session) {
    super(
        JobID.forName(job.getId()),
        0,
        progress(job, Names.MAP),
        progress(job, Names.REDUCE),
        0,
        job.getState() == JobState.PENDING ? State.PREP : State.valueOf(job.getState().name()),
        JobPriority.UNDEFINED_PRIORITY,
        user,
        job.getName(),
        session,
        "",
        "N/A");
  }

  private static float progress(JobSummary job, String stage) {
    return job.getStagesList().stream()
        .filter(found -> found.getName().equals(stage) && found.getTasks() > 0)
        .map(found -> (float) found.getSucceeded() / found.getTasks())
        .findFirst()
        .orElse(0f);
  }

  private static Optional<JobSpec> spec(Reports reports) {
    return Optional.ofNullable(reports.view().job()).map(Job::spec);
  }
}

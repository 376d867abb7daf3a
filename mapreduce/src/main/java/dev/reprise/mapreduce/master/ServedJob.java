package dev.reprise.mapreduce.master;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.Services;
import dev.reprise.engine.client.JobReplica;
import dev.reprise.engine.master.Master;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.report.FinishedJob;
import dev.reprise.mapreduce.report.HistoryServerFiles;
import dev.reprise.mapreduce.report.Masters;
import dev.reprise.mapreduce.report.Reports;
import dev.reprise.state.Job;
import dev.reprise.yarn.Registration;
import java.io.IOException;
import java.util.function.Function;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobACLsManager;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobACL;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.mapreduce.v2.api.records.JobId;
import org.apache.hadoop.mapreduce.v2.api.records.JobReport;
import org.apache.hadoop.mapreduce.v2.api.records.JobState;
import org.apache.hadoop.mapreduce.v2.util.MRApps;
import org.apache.hadoop.mapreduce.v2.util.MRBuilderUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.AccessControlList;
import org.apache.hadoop.security.authorize.AuthorizationException;
import org.apache.hadoop.yarn.api.ApplicationConstants;

/** The one job of an application, and who may see and change it. */
final class ServedJob {
  private final JobID id;
  private final JobConf conf;
  private final FollowedJob followed;
  private final Registration registration;
  private final JobACLsManager acls;
  private volatile String historyFile = "";

  ServedJob(JobID id, JobConf conf, FollowedJob followed, Registration registration) {
    this.id = id;
    this.conf = conf;
    this.followed = followed;
    this.registration = registration;
    this.acls = new JobACLsManager(conf);
  }

  /** Hadoop's client asks again for ever after any exception but this kind. */
  static IOException refusal(String reason) {
    return new AuthorizationException(reason);
  }

  <T> T view(JobId job, Function<Reports, T> question) throws IOException {
    check(job, JobACL.VIEW_JOB);
    return followed.read(view -> question.apply(new Reports(view)));
  }

  Master modify(JobId job) throws IOException {
    check(job, JobACL.MODIFY_JOB);
    return followed.master();
  }

  boolean hasEnded() throws IOException {
    return Services.await(
        followed.master().inspect(state -> requireNonNull(state.job(id.toString())).isFinished()));
  }

  private void check(JobId job, JobACL access) throws IOException {
    if (!TypeConverter.fromYarn(job).equals(id)) {
      throw refusal("this is the master of " + id + ", not of " + job);
    }
    UserGroupInformation caller = UserGroupInformation.getCurrentUser();
    AccessControlList allowed = acls.constructJobACLs(conf).get(access);
    if (allowed != null && !acls.checkAccess(caller, access, conf.getUser(), allowed)) {
      throw refusal(
          "User "
              + caller.getShortUserName()
              + " cannot perform operation "
              + access
              + " on "
              + id);
    }
  }

  JobReport report(Reports reports) {
    Job job = requireNonNull(reports.view().job());
    // Never NEW or INITED, for which Hadoop's client would have YARN kill the job without an abort.
    JobState state =
        reports.view().state() == dev.reprise.proto.JobState.PENDING
            ? JobState.RUNNING
            : JobState.valueOf(reports.state().name());
    JobReport report =
        MRBuilderUtils.newJobReport(
            TypeConverter.toYarn(id),
            job.spec().getName(),
            job.spec().getUser(),
            state,
            submitTime(),
            job.submitTime(),
            job.finishTime(),
            reports.progress(Names.SETUP),
            reports.progress(Names.MAP),
            reports.progress(Names.REDUCE),
            reports.progress(Names.COMMIT),
            MRApps.getJobFile(conf, job.spec().getUser(), id),
            Masters.of(reports.view().ledger()),
            reports.isUber(),
            job.reason(),
            registration.priority());
    report.setHistoryFile(historyFile);
    return report;
  }

  Path publish() throws IOException {
    String queue = registration.response().getQueue();
    // Read outside the replica's lock: nothing changes once the job has ended.
    JobReplica.View end = followed.read(view -> view);
    Path file =
        new HistoryServerFiles(conf)
            .publish(
                new FinishedJob(
                    requireNonNull(end.job()), end.ledger(), conf, queue, submitTime()));
    historyFile = file.toString();
    return file;
  }

  private static long submitTime() {
    return Long.parseLong(System.getenv(ApplicationConstants.APP_SUBMIT_TIME_ENV));
  }
}

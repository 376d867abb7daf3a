package dev.reprise.mapreduce.report;

import dev.reprise.mapreduce.plan.JobClassPath;
import dev.reprise.proto.JobState;
import java.io.File;
import java.net.URLClassLoader;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.CustomJobEndNotifier;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.mapreduce.v2.api.records.JobReport;
import org.apache.hadoop.mapreduce.v2.app.JobEndNotifier;
import org.apache.hadoop.yarn.util.Records;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hadoop's own notifier, which here must be shown where the job's classes are. */
public final class EndNotification extends JobEndNotifier {
  private static final Logger LOG = LoggerFactory.getLogger(EndNotification.class);

  private final File localized;

  private EndNotification(JobConf conf, File localized) {
    this.localized = localized;
    setConf(conf);
  }

  /**
   * Calls the job's URL, if it has one. A failure is logged.
   *
   * @param localized holds the job's files as a worker's working directory would
   */
  public static void send(JobID job, JobState outcome, JobConf conf, File localized) {
    JobReport report = Records.newRecord(JobReport.class);
    report.setJobId(TypeConverter.toYarn(job));
    report.setJobState(org.apache.hadoop.mapreduce.v2.api.records.JobState.valueOf(outcome.name()));
    try {
      new EndNotification(conf, localized).notify(report);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException e) {
      LOG.warn("Could not send the end notification of {}", job, e);
    }
  }

  @Override
  protected boolean notifyURLOnce() {
    String custom =
        getConf().getTrimmed(MRJobConfig.MR_JOB_END_NOTIFICATION_CUSTOM_NOTIFIER_CLASS, "");
    if (custom.isEmpty()) {
      return super.notifyURLOnce();
    }
    try (URLClassLoader loader =
        new URLClassLoader(
            JobClassPath.expand(JobClassPath.jobEntriesOf((JobConf) getConf()), localized),
            getClass().getClassLoader())) {
      return loader
          .loadClass(custom)
          .asSubclass(CustomJobEndNotifier.class)
          .getDeclaredConstructor()
          .newInstance()
          .notifyOnce(urlToNotify, getConf());
    } catch (Exception e) {
      LOG.warn("The end notifier {} failed", custom, e);
      return false;
    }
  }
}

package dev.reprise.mapreduce.client;

import dev.reprise.engine.client.JobReplica;
import dev.reprise.mapreduce.report.HistoryServerFiles;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.ResourceMgrDelegate;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobPriority;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.mapreduce.v2.util.MRApps;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the cluster knows of a job beside its events. */
final class YarnListing {
  private static final Logger LOG = LoggerFactory.getLogger(YarnListing.class);

  private final JobID id;
  private final ResourceMgrDelegate yarn;
  private final JobReplica replica;
  private final JobConf conf;
  private Target.@Nullable Listing listing;

  YarnListing(JobID id, ResourceMgrDelegate yarn, JobReplica replica, JobConf conf) {
    this.id = id;
    this.yarn = yarn;
    this.replica = replica;
    this.conf = conf;
  }

  /** Asked once, so that a status never has to wait for a ResourceManager that is restarting. */
  synchronized Target.Listing get() throws IOException {
    if (listing == null) {
      listing = ask();
    }
    return listing;
  }

  /** The next answer is asked for anew. */
  synchronized void forget() {
    listing = null;
  }

  private Target.Listing ask() throws IOException {
    Optional<Path> history = findHistory();
    String jobFile =
        history
            .map(events -> HistoryServerFiles.settingsBeside(events, id).toString())
            .orElse(
                MRApps.getJobFile(
                    conf, UserGroupInformation.getCurrentUser().getShortUserName(), id));
    String historyFile = history.map(Path::toString).orElse("");
    try {
      JobStatus status =
          TypeConverter.fromYarn(
              yarn.getApplicationReport(TypeConverter.toYarn(id).getAppId()), jobFile);
      return new Target.Listing(
          status.getQueue(), status.getPriority(), jobFile, status.getTrackingUrl(), historyFile);
    } catch (YarnException e) {
      LOG.debug("YARN no longer knows {}", id, e);
      return new Target.Listing("", JobPriority.DEFAULT, jobFile, "N/A", historyFile);
    }
  }

  private Optional<Path> findHistory() {
    long finishTime = replica.read(view -> view.job() == null ? 0 : view.job().finishTime());
    try {
      return finishTime == 0 ? Optional.empty() : new HistoryServerFiles(conf).find(id, finishTime);
    } catch (IOException e) {
      LOG.debug("The history server's folders are closed to this user", e);
      return Optional.empty();
    }
  }
}

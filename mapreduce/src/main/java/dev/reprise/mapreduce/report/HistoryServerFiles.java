package dev.reprise.mapreduce.report;

import dev.reprise.engine.client.TaskRecord;
import dev.reprise.mapreduce.Names;
import dev.reprise.state.Job;
import dev.reprise.state.Stage;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.mapreduce.jobhistory.JobSummary;
import org.apache.hadoop.mapreduce.jobhistory.RepriseHistoryFormat;
import org.apache.hadoop.mapreduce.util.MRJobConfUtil;
import org.apache.hadoop.mapreduce.v2.api.records.JobId;
import org.apache.hadoop.mapreduce.v2.jobhistory.FileNameIndexUtils;
import org.apache.hadoop.mapreduce.v2.jobhistory.JHAdminConfig;
import org.apache.hadoop.mapreduce.v2.jobhistory.JobHistoryUtils;
import org.apache.hadoop.mapreduce.v2.jobhistory.JobIndexInfo;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;

/** The three files that Hadoop's history server takes from a job: summary, settings and events. */
public final class HistoryServerFiles {
  private interface Content {
    void writeTo(FSDataOutputStream file) throws IOException;
  }

  /**
   * By the settings that name it. Hadoop parses a new configuration to find it, and a session asks
   * for each job.
   */
  private static volatile Map.@Nullable Entry<String, Path> lastFolder;

  private final Configuration conf;
  private final Path userFolder;
  private final FileSystem fs;

  /** Those of the current user. */
  public HistoryServerFiles(Configuration conf) throws IOException {
    this.conf = conf;
    Path folder = userFolderOf(conf);
    this.fs = folder.getFileSystem(conf);
    this.userFolder = fs.makeQualified(folder);
  }

  private static Path userFolderOf(Configuration conf) throws IOException {
    String key =
        String.join(
            "\n",
            UserGroupInformation.getCurrentUser().getUserName(),
            conf.get(JHAdminConfig.MR_HISTORY_INTERMEDIATE_DONE_DIR, ""),
            conf.get(MRJobConfig.MR_AM_STAGING_DIR, ""),
            FileSystem.getDefaultUri(conf).toString());
    Map.Entry<String, Path> found = lastFolder;
    if (found == null || !found.getKey().equals(key)) {
      found = Map.entry(key, new Path(JobHistoryUtils.getHistoryIntermediateDoneDirForUser(conf)));
      lastFolder = found;
    }
    return found.getValue();
  }

  /**
   * Safe to repeat. The events go last, since the server takes them as the sign that all is there.
   */
  public Path publish(FinishedJob finished) throws IOException {
    return publish(finished, null);
  }

  /**
   * Likewise, with the file that its settings were read from. Copying that is far cheaper than
   * writing them.
   */
  public Path publish(FinishedJob finished, @Nullable File settings) throws IOException {
    if (!fs.exists(userFolder)) {
      makeFolders();
    }
    Job job = finished.job();
    JobId id = TypeConverter.toYarn(finished.id());

    write(
        JobHistoryUtils.getIntermediateSummaryFileName(id),
        file -> file.writeUTF(summarise(finished)));
    write(
        JobHistoryUtils.getIntermediateConfFileName(id),
        file -> writeSettings(finished.conf(), settings, file));
    JobIndexInfo index =
        new JobIndexInfo(
            finished.submitTime(),
            job.finishTime(),
            job.spec().getUser(),
            job.spec().getName(),
            id,
            finished.stage(Names.MAP).succeededTasks(),
            finished.stage(Names.REDUCE).succeededTasks(),
            job.state().name(),
            finished.queue());
    index.setJobStartTime(job.submitTime());
    boolean asJson = conf.getTrimmed(JHAdminConfig.MR_HS_JHIST_FORMAT, "binary").equals("json");
    return write(
        FileNameIndexUtils.getDoneFileName(
            index,
            conf.getInt(
                JHAdminConfig.MR_HS_JOBNAME_LIMIT, JHAdminConfig.DEFAULT_MR_HS_JOBNAME_LIMIT)),
        file -> RepriseHistoryFormat.write(new JhistEvents(finished).stream(), file, asJson));
  }

  private static void writeSettings(Configuration conf, @Nullable File source, OutputStream file)
      throws IOException {
    if (source != null
        && conf.getTrimmedStringCollection(MRJobConfig.MR_JOB_REDACTED_PROPERTIES).isEmpty()) {
      Files.copy(source.toPath(), file);
      return;
    }
    Configuration redacted = new Configuration(conf);
    MRJobConfUtil.redact(redacted);
    redacted.writeXml(file);
  }

  /** A job's published events, wherever the server has moved them, if this user may see them. */
  public Optional<Path> find(JobID job, long finishTime) throws IOException {
    // The server files a job under the date in its own time zone.
    String days =
        LongStream.of(-1, 0, 1)
            .mapToObj(
                shift ->
                    JobHistoryUtils.timestampDirectoryComponent(
                        finishTime + TimeUnit.DAYS.toMillis(shift)))
            .collect(Collectors.joining(",", "{", "}"));
    Path done =
        new Path(JobHistoryUtils.getConfiguredHistoryServerDoneDirPrefix(conf), days + "/*");
    for (Path folder : List.of(userFolder, done)) {
      FileStatus[] found =
          folder
              .getFileSystem(conf)
              .globStatus(
                  new Path(folder, job + "-*" + JobHistoryUtils.JOB_HISTORY_FILE_EXTENSION));
      if (found != null && found.length > 0) {
        return Optional.of(found[0].getPath());
      }
    }
    return Optional.empty();
  }

  /** The settings that lie beside those events. */
  public static Path settingsBeside(Path events, JobID job) {
    return events
        .getParent()
        .suffix("/" + JobHistoryUtils.getIntermediateConfFileName(TypeConverter.toYarn(job)));
  }

  private void makeFolders() throws IOException {
    if (!fs.exists(userFolder.getParent())) {
      if (!JobHistoryUtils.shouldCreateNonUserDirectory(conf)) {
        throw new FileNotFoundException(
            userFolder.getParent()
                + " does not exist, and "
                + MRJobConfig.MR_AM_CREATE_JH_INTERMEDIATE_BASE_DIR
                + " is false");
      }
      FileSystem.mkdirs(
          fs, userFolder.getParent(), JobHistoryUtils.HISTORY_INTERMEDIATE_DONE_DIR_PERMISSIONS);
    }
    FileSystem.mkdirs(fs, userFolder, permission());
  }

  private FsPermission permission() {
    return JobHistoryUtils.getConfiguredHistoryIntermediateUserDoneDirPermissions(conf);
  }

  private Path write(String name, Content content) throws IOException {
    Path path = new Path(userFolder, name);
    Path draft = path.suffix("_tmp");
    try (FSDataOutputStream file = FileSystem.create(fs, draft, permission())) {
      content.writeTo(file);
    }
    if (!fs.rename(draft, path)) {
      if (!fs.exists(path)) {
        throw new IOException("could not rename " + draft + " to " + path);
      }
      fs.delete(draft, false);
    }
    return path;
  }

  private static String summarise(FinishedJob finished) {
    Job job = finished.job();
    Stage maps = finished.stage(Names.MAP);
    Stage reduces = finished.stage(Names.REDUCE);
    JobSummary summary = RepriseHistoryFormat.newSummary();
    summary.setJobId(TypeConverter.toYarn(finished.id()));
    summary.setJobName(job.spec().getName());
    summary.setUser(job.spec().getUser());
    summary.setQueue(finished.queue());
    summary.setJobStatus(job.state().name());
    summary.setJobSubmitTime(finished.submitTime());
    summary.setJobLaunchTime(job.submitTime());
    summary.setJobFinishTime(job.finishTime());
    summary.setFirstMapTaskLaunchTime(firstStart(finished, Names.MAP));
    summary.setFirstReduceTaskLaunchTime(firstStart(finished, Names.REDUCE));
    summary.setNumSucceededMaps(maps.succeededTasks());
    summary.setNumFailedMaps(maps.failedTasks());
    summary.setNumKilledMaps(maps.unfinishedTasks());
    summary.setNumSucceededReduces(reduces.succeededTasks());
    summary.setNumFailedReduces(reduces.failedTasks());
    summary.setNumKilledReduces(reduces.unfinishedTasks());
    summary.setResourcesPerMap(Names.poolOf(job.spec(), Names.MAP).getMemoryMb());
    summary.setResourcesPerReduce(Names.poolOf(job.spec(), Names.REDUCE).getMemoryMb());
    summary.setMapSlotSeconds(slotSeconds(finished, Names.MAP));
    summary.setReduceSlotSeconds(slotSeconds(finished, Names.REDUCE));
    return summary.getJobSummaryString();
  }

  private static long firstStart(FinishedJob finished, String stage) {
    return finished.ledger().tasks(stage).values().stream()
        .mapToLong(TaskRecord::startTime)
        .min()
        .orElse(0);
  }

  /** A slot is YARN's smallest container. */
  private static long slotSeconds(FinishedJob finished, String stage) {
    int smallest =
        Math.max(
            1,
            finished
                .conf()
                .getInt(
                    YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB,
                    YarnConfiguration.DEFAULT_RM_SCHEDULER_MINIMUM_ALLOCATION_MB));
    int slots =
        (Names.poolOf(finished.job().spec(), stage).getMemoryMb() + smallest - 1) / smallest;
    return slots
        * finished.ledger().tasks(stage).values().stream()
            .flatMap(task -> task.attempts().stream())
            .mapToLong(attempt -> attempt.endTime() - attempt.startTime())
            .sum()
        / 1_000;
  }
}

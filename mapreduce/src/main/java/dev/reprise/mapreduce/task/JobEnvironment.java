package dev.reprise.mapreduce.task;

import dev.reprise.engine.NoRetryException;
import dev.reprise.engine.wire.Wire;
import dev.reprise.mapreduce.JobConfs;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.Settings;
import dev.reprise.mapreduce.shuffle.PushedShuffle;
import dev.reprise.recovery.HadoopFolder;
import dev.reprise.yarn.Sources;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.security.PrivilegedExceptionAction;
import java.util.concurrent.Callable;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.RepriseCollector;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapred.YarnOutputFiles;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.counters.Limits;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.v2.util.MRApps;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationConstants;
import org.apache.hadoop.yarn.util.AuxiliaryServiceHelper;
import org.jspecify.annotations.Nullable;

/** What a worker's attempts have in common: the job's configuration, user and file systems. */
final class JobEnvironment {
  private final JobConf base;
  private final Credentials credentials;
  private final UserGroupInformation user;
  private boolean algorithmChosen;

  /**
   * The one job that this worker was launched for. Connects now, before the worker is given any
   * work.
   */
  static JobEnvironment ofThisWorker() throws IOException, InterruptedException {
    JobConf conf = JobConfs.load(new File(MRJobConfig.JOB_CONF_FILE));
    configureSecurity(conf);
    JobEnvironment job =
        new JobEnvironment(
            conf,
            UserGroupInformation.getLoginUser().getCredentials(),
            UserGroupInformation.createRemoteUser(conf.getUser()));
    Path staging = new Path(conf.get(MRJobConfig.MAPREDUCE_JOB_DIR));
    job.user.doAs(
        (PrivilegedExceptionAction<Boolean>) () -> staging.getFileSystem(conf).exists(staging));
    return job;
  }

  static void configureSecurity(JobConf conf) {
    UserGroupInformation.setConfiguration(conf);
    SecurityUtil.setConfiguration(conf);
  }

  JobEnvironment(JobConf base, Credentials credentials, UserGroupInformation user)
      throws IOException {
    this.base = base;
    this.credentials = credentials;
    this.user = user;
    Limits.init(base);
    user.addCredentials(credentials);

    // Whichever master is in charge: under a later number, the job commit would miss earlier
    // output.
    base.setInt(MRJobConfig.APPLICATION_ATTEMPT_ID, 1);
    String[] localDirs =
        System.getenv(ApplicationConstants.Environment.LOCAL_DIRS.name()).split(",", -1);
    base.setStrings(MRConfig.LOCAL_DIR, localDirs);
    base.set(
        MRJobConfig.JOB_LOCAL_DIR,
        Files.createDirectories(java.nio.file.Path.of(localDirs[0], "work")).toString());
    base.setClass(MRConfig.TASK_LOCAL_OUTPUT_CLASS, YarnOutputFiles.class, MapOutputFile.class);
    base.setClass(
        MRConfig.SHUFFLE_CONSUMER_PLUGIN, PushedShuffle.class, ShuffleConsumerPlugin.class);
    Settings.setUnlessSetByUser(
        base, MRJobConfig.TASK_PROGRESS_REPORT_INTERVAL, Long.toString(Wire.BEAT.toMillis()));
    Settings.setUnlessSetByUser(
        base, MRConfig.RESOURCE_CALCULATOR_PROCESS_TREE, OwnProcess.class.getName());
    Settings.setUnlessSetByUser(base, "fs.file.impl", WorkerFileSystem.class.getName());
    Settings.setUnlessChanged(
        base,
        MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR,
        MapTask.MapOutputBuffer.class.getName(),
        RepriseCollector.class.getName() + "," + MapTask.MapOutputBuffer.class.getName());
    HadoopFolder.closeFilesPromptly(base);
    MRApps.setupDistributedCacheLocal(base);
    MRApps.setJobClassLoader(base);
  }

  /** In a session, the node's one folder would be shared with other jobs. */
  void keepScratchIn(java.nio.file.Path folder) {
    base.set(MRJobConfig.JOB_LOCAL_DIR, folder.toString());
  }

  /** Each was opened with this job's settings, such as its replication and umask. */
  void closeFileSystems() throws IOException {
    FileSystem.closeAllForUGI(user);
  }

  /** Zero where there is no shuffle service. */
  int shufflePort() {
    ByteBuffer answer =
        AuxiliaryServiceHelper.getServiceDataFromEnv(Names.SHUFFLE_SERVICE, System.getenv());
    return answer == null ? 0 : answer.getInt();
  }

  /** Throws what the work threw, and not Hadoop's wrapper around it. */
  <T> T asUser(Callable<T> work) throws Exception {
    try {
      return user.doAs((PrivilegedExceptionAction<T>) work::call);
    } catch (UndeclaredThrowableException e) {
      throw e.getCause() instanceof Exception cause ? cause : e;
    }
  }

  /**
   * A configuration that an attempt may change at will. Call it on the attempt's thread.
   *
   * @param loader of the job's classes, or null if they are the JVM's own
   */
  JobConf newConfiguration(@Nullable ClassLoader loader) throws IOException, NoRetryException {
    JobConf conf = new JobConf(base);
    conf.setCredentials(new Credentials(credentials));
    conf.setClassLoader(loader == null ? base.getClassLoader() : loader);
    Thread.currentThread().setContextClassLoader(conf.getClassLoader());
    FileSystem.get(conf).setWorkingDirectory(conf.getWorkingDirectory());
    if (!algorithmChosen) {
      chooseCommitAlgorithm(conf);
      algorithmChosen = true;
    }
    return conf;
  }

  /** Under Hadoop's default, a task that dies while it commits leaves files in the output. */
  private void chooseCommitAlgorithm(JobConf conf) throws NoRetryException {
    String key = FileOutputCommitter.FILEOUTPUTCOMMITTER_ALGORITHM_VERSION;
    if (!Sources.isSetByUser(base, key)
        && Committer.of(
                new JobConf(conf), new Path(conf.get(MRJobConfig.MAPREDUCE_JOB_DIR)).getName())
            .isHadoopsOwn()) {
      base.setInt(key, 1);
      conf.setInt(key, 1);
    }
  }
}

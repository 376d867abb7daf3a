package dev.reprise.mapreduce.task;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.reprise.engine.NoRetryException;
import dev.reprise.engine.TaskContext;
import dev.reprise.engine.TaskRunner;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.session.SessionFiles;
import dev.reprise.proto.AttemptId;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.jspecify.annotations.Nullable;

/** Runs every stage of a MapReduce job, each attempt as if in a JVM of its own. */
public final class MapReduceRunner implements TaskRunner {
  /** A worker has either its one job, or a session's jobs in turn. */
  private interface Jobs {
    JobEnvironment environmentFor(TaskContext context) throws IOException;
  }

  /** By name, since every worker has this runner, and not every one has Hadoop. */
  private static final String LOCAL_DIRS = "LOCAL_DIRS";

  private @Nullable Jobs jobs;
  private @Nullable Isolation isolation;

  @Override
  public String name() {
    return Names.MAPREDUCE;
  }

  /** A worker that has neither kind of settings was not launched for MapReduce. */
  @Override
  public void prepare() throws IOException, InterruptedException {
    String session = System.getenv(Names.SESSION_SETTINGS);
    if (session != null) {
      Tenancy tenancy = new Tenancy(new File(session));
      jobs = tenancy::environmentFor;
      isolation = tenancy.isolation();
    } else if (System.getenv(LOCAL_DIRS) != null && new File(MRJobConfig.JOB_CONF_FILE).exists()) {
      JobEnvironment job = JobEnvironment.ofThisWorker();
      jobs = context -> job;
      isolation = new Isolation();
      isolation.expect(System.getenv(Names.ATTEMPT_CLASS_PATH));
    }
  }

  @Override
  public ByteString run(TaskContext context) throws Exception {
    if (jobs == null) {
      throw new NoRetryException("this worker was not launched for MapReduce");
    }
    JobEnvironment environment = jobs.environmentFor(context);
    if (!context.launch().getJobPayload().isEmpty()) {
      environment.keepScratchIn(SessionFiles.scratchIn(context.jobFolder()));
    }
    try (Isolation.Scope scope = requireNonNull(isolation).enter(context);
        AttemptLogs logs =
            new AttemptLogs(logName(context.launch().getAttempt()), context.logFolder())) {
      try {
        return environment.asUser(
            () -> run(context, environment, environment.newConfiguration(scope.classLoader())));
      } catch (Throwable e) {
        logs.noteFailure(e);
        throw e;
      }
    }
  }

  @Override
  public String logName(AttemptId id) {
    String name =
        Names.isMapOrReduce(id.getStage())
            ? Names.toHadoop(id).toString()
            : id.getJob() + "_" + id.getStage() + "_" + id.getNumber();
    return id.getCleanup() ? name + "_cleanup" : name;
  }

  /** Hadoop names map output, spills and merges for their attempts. */
  @Override
  public void removeNodeData(String job) throws IOException {
    String localDirs = System.getenv(LOCAL_DIRS);
    for (String localDir : localDirs == null ? new String[0] : localDirs.split(",", -1)) {
      MapOutputs.remove(Path.of(localDir), job);
    }
  }

  private static ByteString run(TaskContext context, JobEnvironment environment, JobConf conf)
      throws Exception {
    AttemptId id = context.launch().getAttempt();
    if (id.getCleanup()) {
      Committer.of(conf, id.getJob()).abortTask(Names.toHadoop(id));
    } else if (Names.isMapOrReduce(id.getStage())) {
      return HadoopTasks.run(context, conf, environment.shufflePort()).toByteString();
    } else {
      new JobSteps(context, conf).run();
    }
    return ByteString.EMPTY;
  }
}

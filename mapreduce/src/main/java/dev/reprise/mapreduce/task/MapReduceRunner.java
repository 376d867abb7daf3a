package dev.reprise.mapreduce.task;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.reprise.engine.TaskContext;
import dev.reprise.engine.TaskRunner;
import dev.reprise.mapreduce.Names;
import dev.reprise.proto.AttemptId;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.jspecify.annotations.Nullable;

/** Runs every stage of a MapReduce job, each attempt as if in a JVM of its own. */
public final class MapReduceRunner implements TaskRunner {
  private @Nullable JobEnvironment job;
  private @Nullable Isolation isolation;

  @Override
  public String name() {
    return Names.MAPREDUCE;
  }

  @Override
  public void prepare() throws IOException, InterruptedException {
    job = new JobEnvironment();
    isolation = new Isolation();
  }

  @Override
  public ByteString run(TaskContext context) throws Exception {
    JobEnvironment environment = requireNonNull(job);
    try (Isolation.Scope scope = requireNonNull(isolation).enter(context);
        AttemptLogs logs = new AttemptLogs(logName(context.launch().getAttempt()))) {
      try {
        return environment.asUser(
            () -> run(context, environment, environment.newConfiguration(scope.classLoader())));
      } catch (Throwable e) {
        logs.noteFailure(e);
        throw e;
      }
    }
  }

  private static String logName(AttemptId id) {
    String name =
        Names.isMapOrReduce(id.getStage())
            ? Names.toHadoop(id).toString()
            : id.getJob() + "_" + id.getStage() + "_" + id.getNumber();
    return id.getCleanup() ? name + "_cleanup" : name;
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

package dev.reprise.mapreduce.task;

import dev.reprise.engine.NoRetryException;
import dev.reprise.engine.TaskContext;
import dev.reprise.engine.worker.WorkerProcess;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.sort.SortMemory;
import dev.reprise.proto.Launch;
import dev.reprise.proto.MapReduceResult;
import java.io.IOException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.ClusterStorageCapacityExceededException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.ReduceTask;
import org.apache.hadoop.mapred.RepriseUmbilical;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.mapreduce.security.token.JobTokenSecretManager;
import org.apache.hadoop.mapreduce.split.JobSplit.TaskSplitIndex;

/** Runs one of Hadoop's own map or reduce tasks. */
final class HadoopTasks {
  private HadoopTasks() {}

  static MapReduceResult run(TaskContext context, JobConf conf, int shufflePort)
      throws IOException, InterruptedException, ClassNotFoundException, NoRetryException {
    Task task = create(context, conf);
    task.setShuffleSecret(
        JobTokenSecretManager.createSecretKey(
            TokenCache.getShuffleSecretKey(conf.getCredentials())));
    task.localizeConfiguration(conf);
    task.setConf(conf);
    TaskJobFile.offer(conf);
    try {
      return new RepriseUmbilical(context, task, conf)
          .runTask()
          .setShufflePort(task.isMapTask() ? shufflePort : 0)
          .build();
    } catch (IOException | RuntimeException e) {
      if (ExceptionUtils.indexOfType(e, ClusterStorageCapacityExceededException.class) >= 0
          && conf.getBoolean(MRJobConfig.JOB_DFS_STORAGE_CAPACITY_KILL_LIMIT_EXCEED, false)) {
        throw new NoRetryException(WorkerProcess.stackTrace(e));
      }
      throw e;
    }
  }

  private static Task create(TaskContext context, JobConf conf) throws IOException {
    Launch launch = context.launch();
    TaskAttemptID id = Names.toHadoop(launch.getAttempt());
    int index = launch.getAttempt().getTask();
    if (id.getTaskType() == TaskType.REDUCE) {
      SortMemory.release();
      return new ReduceTask(MRJobConfig.JOB_CONF_FILE, id, index, launch.getProducers(), 1);
    }
    Path splits = SplitFile.find(conf, context.jobFolder());
    long offset = Long.parseLong(launch.getTaskPayload().toStringUtf8());
    return new MapTask(
        MRJobConfig.JOB_CONF_FILE, id, index, new TaskSplitIndex(splits.toString(), offset), 1);
  }
}

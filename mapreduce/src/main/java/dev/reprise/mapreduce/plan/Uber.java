package dev.reprise.mapreduce.plan;

import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.split.JobSplit.TaskSplitMetaInfo;

/** Whether a job runs in its master's container. */
final class Uber {

  /** What the master of so small a job needs beside the worker. */
  private static final int MASTER_MB = 512;

  private Uber() {}

  static boolean isAskedFor(Configuration conf) {
    return conf.getBoolean(MRJobConfig.JOB_UBERTASK_ENABLE, false);
  }

  static Optional<String> findObstacle(JobConf conf, TaskSplitMetaInfo[] splits, long blockSize) {
    if (splits.length > conf.getInt(MRJobConfig.JOB_UBERTASK_MAXMAPS, 9)) {
      return Optional.of("it has too many maps");
    }
    if (conf.getNumReduceTasks() > conf.getInt(MRJobConfig.JOB_UBERTASK_MAXREDUCES, 1)) {
      return Optional.of("it has too many reduces");
    }
    if (Stream.of(splits).mapToLong(TaskSplitMetaInfo::getInputDataLength).sum()
        > conf.getLong(MRJobConfig.JOB_UBERTASK_MAXBYTES, blockSize)) {
      return Optional.of("it has too much input");
    }
    int memory =
        conf.getInt(MRJobConfig.MR_AM_VMEM_MB, MRJobConfig.DEFAULT_MR_AM_VMEM_MB) - MASTER_MB;
    int vcores = conf.getInt(MRJobConfig.MR_AM_CPU_VCORES, MRJobConfig.DEFAULT_MR_AM_CPU_VCORES);
    return (conf.getNumReduceTasks() == 0
            ? Stream.of(TaskType.MAP)
            : Stream.of(TaskType.MAP, TaskType.REDUCE))
        .map(type -> TaskContainer.of(conf, type))
        .filter(
            task -> task.memoryMb() > memory || task.vcores() > vcores || !task.others().isEmpty())
        .findFirst()
        .map(
            task ->
                "its tasks do not fit beside the master, which leaves "
                    + memory
                    + " MB and "
                    + vcores
                    + " vcores");
  }
}

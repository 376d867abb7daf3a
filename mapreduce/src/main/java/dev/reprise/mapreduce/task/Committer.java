package dev.reprise.mapreduce.task;

import dev.reprise.engine.NoRetryException;
import dev.reprise.engine.worker.WorkerProcess;
import dev.reprise.mapreduce.Names;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.JobContextImpl;
import org.apache.hadoop.mapred.JobID;
import org.apache.hadoop.mapred.TaskAttemptContextImpl;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.util.ReflectionUtils;
import org.jspecify.annotations.Nullable;

/** The job's committer, made as Hadoop's master makes it. */
record Committer(OutputCommitter hadoop, JobContextImpl job, JobConf conf) {
  static Committer of(JobConf conf, String jobId) throws NoRetryException {
    boolean newApi =
        conf.getNumReduceTasks() > 0 ? conf.getUseNewReducer() : conf.getUseNewMapper();
    try {
      TaskAttemptContext first =
          new TaskAttemptContextImpl(
              conf, new TaskAttemptID(Names.toHadoop(jobId, Names.MAP, 0), 0));
      OutputCommitter committer =
          newApi
              ? ReflectionUtils.newInstance(first.getOutputFormatClass(), conf)
                  .getOutputCommitter(first)
              : conf.getOutputCommitter();
      return new Committer(committer, new JobContextImpl(conf, JobID.forName(jobId)), conf);
    } catch (IOException | InterruptedException | ClassNotFoundException | RuntimeException e) {
      throw new NoRetryException(WorkerProcess.stackTrace(e));
    }
  }

  /** Not a subclass, whose commit may do anything. */
  boolean isHadoopsOwn() {
    return hadoop.getClass() == FileOutputCommitter.class
        || hadoop.getClass() == org.apache.hadoop.mapred.FileOutputCommitter.class;
  }

  /** The output folder, if this is Hadoop's own committer under algorithm 1 and has one. */
  @Nullable Path outputUnderAlgorithmOne() {
    if (!isHadoopsOwn()
        || conf.getInt(FileOutputCommitter.FILEOUTPUTCOMMITTER_ALGORITHM_VERSION, 2) != 1) {
      return null;
    }
    return hadoop instanceof FileOutputCommitter files
        ? files.getOutputPath()
        : org.apache.hadoop.mapred.FileOutputFormat.getOutputPath(conf);
  }

  boolean isRepeatable() throws IOException {
    if (isHadoopsOwn() && org.apache.hadoop.mapred.FileOutputFormat.getOutputPath(conf) == null) {
      return true;
    }
    // DistCp's inherits the claim, but its commit deletes the listing that a second one would need.
    return !hadoop.getClass().getName().equals("org.apache.hadoop.tools.mapred.CopyCommitter")
        && hadoop.isCommitJobRepeatable(job);
  }

  void abortTask(TaskAttemptID attempt) throws IOException {
    hadoop.abortTask(new TaskAttemptContextImpl(conf, attempt));
  }
}

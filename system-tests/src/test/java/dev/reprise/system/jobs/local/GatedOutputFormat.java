package dev.reprise.system.jobs.local;

import dev.reprise.system.jobs.Gates;
import java.io.IOException;
import java.util.UUID;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;

/** Has a committer of its own, which passes a gate in each commit and cannot commit a job twice. */
public final class GatedOutputFormat extends TextOutputFormat<Text, LongWritable> {
  public static final String OPTION =
      "-Dmapreduce.job.outputformat.class=" + GatedOutputFormat.class.getName();
  public static final String TASK_COMMIT = "task-commit";
  public static final String JOB_COMMIT = "job-commit";

  @Override
  public synchronized OutputCommitter getOutputCommitter(TaskAttemptContext context)
      throws IOException {
    return new Unrepeatable(context);
  }

  private static final class Unrepeatable extends FileOutputCommitter {
    Unrepeatable(TaskAttemptContext context) throws IOException {
      super(TextOutputFormat.getOutputPath(context), context);
    }

    @Override
    public void commitTask(TaskAttemptContext context) throws IOException {
      TaskAttemptID attempt = context.getTaskAttemptID();
      Gates.of(context.getConfiguration()).pass(TASK_COMMIT, attempt.getTaskID().getId(), attempt);
      super.commitTask(context);
    }

    @Override
    public void commitJob(JobContext context) throws IOException {
      Gates.of(context.getConfiguration()).pass(JOB_COMMIT, 0, UUID.randomUUID());
      super.commitJob(context);
    }

    @Override
    public boolean isCommitJobRepeatable(JobContext context) {
      return false;
    }
  }
}

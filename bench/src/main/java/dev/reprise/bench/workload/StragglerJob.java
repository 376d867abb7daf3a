package dev.reprise.bench.workload;

import java.io.IOException;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.SleepJob;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;
import org.apache.hadoop.util.ToolRunner;

/**
 * Three maps of 20 s, which leave a slot free, except that the first attempt of the first takes
 * eight times as long. That task's attempts leave marks. The output has a line for every record.
 */
public final class StragglerJob extends SleepJob {
  private static final int MAPS = 3;
  private static final int RECORDS = 200;
  private static final int RECORD_MILLIS = 100;
  private static final int SLOWDOWN = 8;

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new StragglerJob(), args));
  }

  @Override
  public int run(String[] args) throws IOException, InterruptedException, ClassNotFoundException {
    Job job = createJob(MAPS, 1, (long) RECORDS * RECORD_MILLIS, RECORDS, 1, 1);
    // SleepJob turns it off; Hadoop's default is on.
    job.setSpeculativeExecution(true);
    job.setMapperClass(UnevenMapper.class);
    job.setReducerClass(Reducer.class);
    job.setOutputFormatClass(TextOutputFormat.class);
    TextOutputFormat.setOutputPath(job, new org.apache.hadoop.fs.Path(Workloads.OUTPUT));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  /** Sleeps over each record. */
  public static final class UnevenMapper
      extends Mapper<IntWritable, IntWritable, IntWritable, NullWritable> {
    @Override
    protected void setup(Context context) throws IOException {
      if (taskOf(context) == 0) {
        MarkedSleepJob.mark(context);
      }
    }

    @Override
    protected void map(IntWritable key, IntWritable value, Context context)
        throws IOException, InterruptedException {
      boolean straggles = taskOf(context) == 0 && context.getTaskAttemptID().getId() == 0;
      Thread.sleep((long) RECORD_MILLIS * (straggles ? SLOWDOWN : 1));
      context.write(new IntWritable(taskOf(context)), NullWritable.get());
    }

    private int taskOf(Context context) {
      return context.getTaskAttemptID().getTaskID().getId();
    }
  }
}

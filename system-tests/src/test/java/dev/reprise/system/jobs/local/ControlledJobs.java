package dev.reprise.system.jobs.local;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.chain.ChainMapper;
import org.apache.hadoop.mapreduce.lib.chain.ChainReducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.jobcontrol.ControlledJob;
import org.apache.hadoop.mapreduce.lib.jobcontrol.JobControl;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/**
 * Under JobControl, counts words twice at once and then the words of both counts. Each job is a
 * chain of mappers, which Hadoop runs in threads. Arguments: INPUT OUTPUT.
 */
public final class ControlledJobs {
  private ControlledJobs() {}

  public static void main(String[] args) throws Exception {
    String out = args[1];
    ControlledJob left = count(args[0], out + "/left");
    ControlledJob right = count(args[0], out + "/right");
    ControlledJob last = count(out + "/left," + out + "/right", out + "/last");
    last.addDependingJob(left);
    last.addDependingJob(right);
    JobControl control = new JobControl("counts");
    control.addJobCollection(List.of(left, right, last));
    Thread controller = new Thread(control);
    controller.start();
    while (!control.allFinished()) {
      controller.join(100);
    }
    control.stop();
    for (ControlledJob job : List.of(left, right, last)) {
      long records =
          job.getJob().getCounters().findCounter(TaskCounter.MAP_OUTPUT_RECORDS).getValue();
      System.out.println(job.getJobName() + " " + job.getJobState() + " " + records);
    }
    System.exit(control.getFailedJobList().size());
  }

  private static ControlledJob count(String inputs, String output) throws IOException {
    Job job = Job.getInstance(new Configuration(), output);
    job.setJarByClass(ControlledJobs.class);
    Configuration none = new Configuration(false);
    ChainMapper.addMapper(
        job,
        TokenCounterMapper.class,
        Object.class,
        Text.class,
        Text.class,
        IntWritable.class,
        none);
    ChainMapper.addMapper(
        job, DropNumbers.class, Text.class, IntWritable.class, Text.class, IntWritable.class, none);
    ChainReducer.setReducer(
        job,
        IntSumReducer.class,
        Text.class,
        IntWritable.class,
        Text.class,
        IntWritable.class,
        none);
    FileInputFormat.setInputPaths(job, inputs);
    FileOutputFormat.setOutputPath(job, new Path(output));
    return new ControlledJob(job, null);
  }

  public static final class DropNumbers extends Mapper<Text, IntWritable, Text, IntWritable> {
    @Override
    protected void map(Text word, IntWritable count, Context context)
        throws IOException, InterruptedException {
      if (!word.toString().matches("\\d+")) {
        context.write(word, count);
      }
    }
  }
}

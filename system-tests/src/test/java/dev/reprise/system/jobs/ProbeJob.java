package dev.reprise.system.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * A job whose output shows any map that counted twice or not at all. Its attempts pass the gates
 * {@code map}, and {@code reduce} once they have their input and have opened their output.
 *
 * <p>Arguments: MAPS REDUCES OUTPUT. It writes its own input beside the output.
 */
public final class ProbeJob extends Configured implements Tool {
  public static final String SPECULATES = "probe.speculates";

  private static final int KEYS = 50;

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new ProbeJob(), args));
  }

  /** The lines of all part files together, in any order, if the job has reducers. */
  public static List<String> expectedLines(int maps) {
    long sum = LongStream.range(0, maps).map(ProbeJob::weight).sum();
    return IntStream.range(0, KEYS).mapToObj(key -> "key" + key + "\t" + sum).toList();
  }

  private static long weight(long map) {
    return (map + 1) * (map + 1) * 1_000 + 1;
  }

  @Override
  public int run(String[] args) throws Exception {
    Path input = new Path(args[2] + ".input");
    try (OutputStream out = input.getFileSystem(getConf()).create(input)) {
      out.write(
          IntStream.range(0, Integer.parseInt(args[0]))
              .mapToObj(map -> map + "\n")
              .collect(Collectors.joining())
              .getBytes(UTF_8));
    }
    Job job = Job.getInstance(getConf(), getConf().get(MRJobConfig.JOB_NAME, "probe"));
    if (job.getJar() == null) {
      job.setJarByClass(ProbeJob.class);
    }
    job.getConfiguration()
        .setIfUnset(MRJobConfig.INPUT_FORMAT_CLASS_ATTR, NLineInputFormat.class.getName());
    NLineInputFormat.addInputPath(job, input);
    job.getConfiguration().setIfUnset(MRJobConfig.MAP_CLASS_ATTR, Emit.class.getName());
    // An attempt that a test holds would get a twin.
    for (String key : List.of(MRJobConfig.MAP_SPECULATIVE, MRJobConfig.REDUCE_SPECULATIVE)) {
      job.getConfiguration().setBoolean(key, getConf().getBoolean(SPECULATES, false));
    }
    job.setReducerClass(Sum.class);
    job.setNumReduceTasks(Integer.parseInt(args[1]));
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    FileOutputFormat.setOutputPath(job, new Path(args[2]));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  private static void pass(String point, Configuration conf, TaskAttemptID attempt)
      throws IOException {
    Gates.of(conf).pass(point, attempt.getTaskID().getId(), attempt);
  }

  /** The mapper, unless the settings name another. */
  public static class Emit extends Mapper<LongWritable, Text, Text, LongWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      pass("map", context.getConfiguration(), context.getTaskAttemptID());
      for (int key = 0; key < KEYS; key++) {
        context.write(
            new Text("key" + key), new LongWritable(weight(Long.parseLong(line.toString()))));
      }
    }
  }

  public static final class Sum extends Reducer<Text, LongWritable, Text, LongWritable> {
    @Override
    protected void setup(Reducer<Text, LongWritable, Text, LongWritable>.Context context)
        throws IOException {
      pass("reduce", context.getConfiguration(), context.getTaskAttemptID());
    }

    @Override
    protected void reduce(
        Text key,
        Iterable<LongWritable> values,
        Reducer<Text, LongWritable, Text, LongWritable>.Context context)
        throws IOException, InterruptedException {
      long sum = 0;
      for (LongWritable value : values) {
        sum += value.get();
      }
      context.write(key, new LongWritable(sum));
    }
  }
}

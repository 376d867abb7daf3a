package dev.reprise.bench.session;

import dev.reprise.bench.support.Requests;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * A client that stays, and runs the word count of Hadoop's examples jar into each folder that it is
 * asked for. Its arguments are Hadoop's generic options and the input.
 */
public final class WordCountClient extends Configured implements Tool {
  private static final String EXAMPLE = "org.apache.hadoop.examples.WordCount";

  private WordCountClient() {}

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new WordCountClient(), args));
  }

  @Override
  public int run(String[] args) throws Exception {
    new Requests().answer(output -> Requests.millisOf(() -> count(getConf(), args[0], output)));
    return 0;
  }

  /** The example's own main method would exit. */
  private static void count(Configuration conf, String input, String output)
      throws IOException, InterruptedException, ClassNotFoundException {
    Job job = Job.getInstance(conf, "word count");
    job.setJarByClass(Class.forName(EXAMPLE));
    job.setMapperClass(Class.forName(EXAMPLE + "$TokenizerMapper").asSubclass(Mapper.class));
    Class<?> sum = Class.forName(EXAMPLE + "$IntSumReducer");
    job.setCombinerClass(sum.asSubclass(Reducer.class));
    job.setReducerClass(sum.asSubclass(Reducer.class));
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    FileInputFormat.addInputPath(job, new Path(input));
    FileOutputFormat.setOutputPath(job, new Path(output));
    // Verbose, as in the example. Stock then asks every second, and not every five.
    if (!job.waitForCompletion(true)) {
      throw new IOException(job.getJobID() + " failed");
    }
  }
}

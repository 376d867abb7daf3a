package dev.reprise.system.jobs.local;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;
import org.apache.hadoop.mapreduce.lib.input.MultipleInputs;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.LazyOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.MultipleOutputs;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;

/**
 * Joins the first words of a text with their labels, and writes named outputs from maps and
 * reduces. Arguments: TEXT LABELS OUTPUT.
 */
public final class TwoSourcesJob {
  private static final String SEEN = "seen";
  private static final String LABELLED = "labelled";

  private TwoSourcesJob() {}

  public static void main(String[] args) throws Exception {
    Job job = Job.getInstance();
    job.setJarByClass(TwoSourcesJob.class);
    MultipleInputs.addInputPath(job, new Path(args[0]), TextInputFormat.class, FirstWords.class);
    MultipleInputs.addInputPath(
        job, new Path(args[1]), KeyValueTextInputFormat.class, Mapper.class);
    job.setReducerClass(Join.class);
    job.setNumReduceTasks(2);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    LazyOutputFormat.setOutputFormatClass(job, TextOutputFormat.class);
    for (String name : List.of(SEEN, LABELLED)) {
      MultipleOutputs.addNamedOutput(job, name, TextOutputFormat.class, Text.class, Text.class);
    }
    MultipleOutputs.setCountersEnabled(job, true);
    FileOutputFormat.setOutputPath(job, new Path(args[2]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }

  public static final class FirstWords extends Mapper<LongWritable, Text, Text, Text> {
    private MultipleOutputs<Text, Text> outputs;

    @Override
    protected void setup(Context context) {
      outputs = new MultipleOutputs<>(context);
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      Text word = new Text(line.toString().split(" ", -1)[0]);
      context.write(word, new Text());
      outputs.write(SEEN, word, new Text(offset.toString()));
    }

    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      outputs.close();
    }
  }

  public static final class Join extends Reducer<Text, Text, Text, Text> {
    private MultipleOutputs<Text, Text> outputs;

    @Override
    protected void setup(Reducer<Text, Text, Text, Text>.Context context) {
      outputs = new MultipleOutputs<>(context);
    }

    @Override
    protected void reduce(
        Text word, Iterable<Text> values, Reducer<Text, Text, Text, Text>.Context context)
        throws IOException, InterruptedException {
      StringBuilder label = new StringBuilder();
      values.forEach(label::append);
      if (label.isEmpty()) {
        outputs.write(word, new Text(), "unlabelled/words");
      } else {
        outputs.write(LABELLED, word, new Text(label.toString()));
      }
    }

    @Override
    protected void cleanup(Reducer<Text, Text, Text, Text>.Context context)
        throws IOException, InterruptedException {
      outputs.close();
    }
  }
}

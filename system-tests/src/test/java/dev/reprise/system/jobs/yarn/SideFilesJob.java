package dev.reprise.system.jobs.yarn;

import java.io.IOException;
import java.nio.file.Files;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * Labels each line with the text of a file from {@code -files}, and rewrites it with a class from
 * {@code -libjars}.
 *
 * <p>Arguments: CLASS INPUT OUTPUT.
 */
public final class SideFilesJob extends Configured implements Tool {
  public static final String LABEL_FILE = "label.txt";
  private static final String REWRITER = "side.rewriter";

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new SideFilesJob(), args));
  }

  @Override
  public int run(String[] args) throws Exception {
    getConf().set(REWRITER, args[0]);
    Job job = Job.getInstance(getConf(), "side files");
    job.setJarByClass(SideFilesJob.class);
    job.setMapperClass(Label.class);
    job.setNumReduceTasks(0);
    FileInputFormat.addInputPath(job, new Path(args[1]));
    FileOutputFormat.setOutputPath(job, new Path(args[2]));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  public static final class Label extends Mapper<LongWritable, Text, String, String> {
    @Override
    @SuppressWarnings("unchecked")
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      Class<?> type = context.getConfiguration().getClass(REWRITER, null);
      var rewriter = (UnaryOperator<String>) ReflectionUtils.newInstance(type, null);
      context.write(
          Files.readString(java.nio.file.Path.of(LABEL_FILE)), rewriter.apply(line.toString()));
    }
  }
}

package dev.reprise.system.jobs.local;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.Mapper;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.lib.LongSumReducer;

/** Counts words with the old API, a combiner and counters of its own. Arguments: INPUT OUTPUT. */
public final class OldApiWordCount {
  /** Named by an enum, whose class the client finds only in the job's jar. */
  public enum Seen {
    LINES
  }

  private OldApiWordCount() {}

  public static void main(String[] args) throws IOException {
    JobConf job = new JobConf(OldApiWordCount.class);
    job.setMapperClass(Words.class);
    job.setCombinerClass(LongSumReducer.class);
    job.setReducerClass(LongSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    FileInputFormat.setInputPaths(job, args[0]);
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    System.out.println(JobClient.runJob(job).getCounters().getCounter(Seen.LINES) + " lines");
  }

  public static final class Words extends MapReduceBase
      implements Mapper<LongWritable, Text, Text, LongWritable> {
    @Override
    public void map(
        LongWritable offset, Text line, OutputCollector<Text, LongWritable> out, Reporter reporter)
        throws IOException {
      reporter.incrCounter(Seen.LINES, 1);
      for (String word : line.toString().split(" ", -1)) {
        reporter.incrCounter("Words", "of length " + word.length(), 1);
        out.collect(new Text(word), new LongWritable(1));
      }
    }
  }
}

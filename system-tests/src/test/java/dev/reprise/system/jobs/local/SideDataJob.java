package dev.reprise.system.jobs.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.system.local.library.Shout;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * Each map reads some files of its working directory in three ways, and passes them through a
 * library's class. Arguments: INPUT OUTPUT CACHE_FILE NAME...
 */
public final class SideDataJob extends Configured implements Tool {
  private static final String NAMES = "side.names";

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new SideDataJob(), args));
  }

  @Override
  public int run(String[] args) throws Exception {
    getConf().set(NAMES, String.join(",", List.of(args).subList(3, args.length)));
    Job job = Job.getInstance(getConf());
    job.setJarByClass(SideDataJob.class);
    job.addCacheFile(new URI(new File("").getAbsoluteFile().toURI() + args[2]));
    job.setMapperClass(Read.class);
    job.setReducerClass(LongSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    FileInputFormat.setInputPaths(job, args[0]);
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  public static final class Read extends Mapper<LongWritable, Text, Text, LongWritable> {
    @Override
    protected void setup(Context context) throws IOException, InterruptedException {
      for (String name : context.getConfiguration().getStrings(NAMES)) {
        FileSystem local = FileSystem.getLocal(context.getConfiguration());
        try (InputStream plain = Files.newInputStream(new File(name).toPath());
            InputStream relative = local.open(new Path(name));
            InputStream qualified = local.open(local.makeQualified(new Path(name)))) {
          for (InputStream in : List.of(plain, relative, qualified)) {
            String word = new String(in.readAllBytes(), UTF_8).strip();
            context.write(new Text(Shout.of(word)), new LongWritable(1));
          }
        }
      }
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context) {}
  }
}

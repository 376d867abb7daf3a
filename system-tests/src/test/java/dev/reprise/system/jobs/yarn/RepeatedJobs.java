package dev.reprise.system.jobs.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.system.jobs.Gates;
import dev.reprise.system.jobs.ProbeJob;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;
import org.apache.hadoop.util.ClassUtil;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * Runs jobs of two maps and a reduce, three at a time and each with a jar of its own, and checks
 * their output. It passes the gate {@code batch} after each batch.
 *
 * <p>Arguments: FOLDER BATCHES JOBS_PER_BATCH.
 */
public final class RepeatedJobs extends Configured implements Tool {
  private static final int AT_A_TIME = 3;
  private static final String MARK = "number.txt";

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new RepeatedJobs(), args));
  }

  @Override
  public int run(String[] args) throws Exception {
    Path input = new Path(args[0], "input");
    try (OutputStream out = input.getFileSystem(getConf()).create(input)) {
      out.write("a\nb\n".getBytes(UTF_8));
    }
    int size = Integer.parseInt(args[2]);
    ExecutorService threads = Executors.newFixedThreadPool(AT_A_TIME);
    for (int batch = 1; batch <= Integer.parseInt(args[1]); batch++) {
      List<Future<?>> jobs = new ArrayList<>();
      for (int index = 0; index < size; index++) {
        int number = batch * size + index;
        Callable<Integer> job = () -> runOne(input, number);
        jobs.add(threads.submit(job));
      }
      for (Future<?> job : jobs) {
        job.get();
      }
      Gates.of(getConf()).pass("batch", batch, batch);
    }
    return 0;
  }

  private int runOne(Path input, int number) throws Exception {
    java.nio.file.Path jar = java.nio.file.Path.of("job-" + number + ".jar").toAbsolutePath();
    Files.copy(java.nio.file.Path.of(ClassUtil.findContainingJar(ProbeJob.class)), jar);
    try (var entries = FileSystems.newFileSystem(jar)) {
      Files.writeString(entries.getPath(MARK), Integer.toString(number));
    }
    Path output = new Path(input.getParent(), "output-" + number);
    try (Job job = Job.getInstance(getConf(), "job " + number)) {
      job.setJar(jar.toString());
      job.setInputFormatClass(NLineInputFormat.class);
      NLineInputFormat.addInputPath(job, input);
      job.setMapperClass(EmitMark.class);
      job.setReducerClass(LongSumReducer.class);
      job.setOutputKeyClass(Text.class);
      job.setOutputValueClass(LongWritable.class);
      FileOutputFormat.setOutputPath(job, output);
      if (!job.waitForCompletion(false)) {
        throw new IOException(job.getJobID() + " failed: " + job.getStatus().getFailureInfo());
      }
    }
    FileSystem fs = output.getFileSystem(getConf());
    try (InputStream in = fs.open(new Path(output, "part-r-00000"))) {
      String found = new String(in.readAllBytes(), UTF_8);
      if (!found.equals(number + "\t2\n")) {
        throw new IOException("job " + number + " wrote " + found);
      }
    }
    fs.delete(output, true);
    Files.delete(jar);
    return number;
  }

  public static final class EmitMark extends Mapper<LongWritable, Text, Text, LongWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      try (InputStream in = getClass().getResourceAsStream("/" + MARK)) {
        context.write(new Text(in.readAllBytes()), new LongWritable(1));
      }
    }
  }
}

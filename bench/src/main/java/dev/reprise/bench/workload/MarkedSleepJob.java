package dev.reprise.bench.workload;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.SleepJob;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.util.ToolRunner;

/**
 * Hadoop's {@code SleepJob -m 8 -r 1 -mt 20000 -rt 1}, except that each map attempt creates a local
 * file as it starts. The engines share no other way to tell when a wave began, or how many attempts
 * ran across a crash.
 */
public final class MarkedSleepJob extends SleepJob {
  static final String MARKS_FOLDER = "bench.marks.dir";

  /** SleepJob's default for {@code -recordt}. */
  private static final int RECORD_MILLIS = 100;

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new MarkedSleepJob(), args));
  }

  /**
   * Not an override of {@code createJob}: which overload is called varies with Hadoop's version.
   */
  @Override
  public int run(String[] args) throws IOException, InterruptedException, ClassNotFoundException {
    long mapMillis = MapStarts.MAP_TIME.toMillis();
    Job job = createJob(MapStarts.MAPS, 1, mapMillis, (int) (mapMillis / RECORD_MILLIS), 1, 1);
    job.setMapperClass(MarkingMapper.class);
    return job.waitForCompletion(true) ? 0 : 1;
  }

  /** Leaves its mark, then sleeps. */
  public static final class MarkingMapper extends SleepMapper {
    @Override
    protected void setup(Context context) throws IOException, InterruptedException {
      super.setup(context);
      mark(context);
    }
  }

  static void mark(TaskAttemptContext context) throws IOException {
    Path folder = Path.of(context.getConfiguration().get(MARKS_FOLDER));
    // An engine may use an attempt's id again after a crash, so the id alone is not unique.
    Files.createTempFile(folder, context.getTaskAttemptID() + "-", ".mark");
  }
}

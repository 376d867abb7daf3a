package dev.reprise.system.jobs.local;

import java.io.IOException;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.TaskAttemptID;

/** Works for 100 ms on each record. Settings give one task more records, or a bad first attempt. */
public final class PacedMapper extends Mapper<LongWritable, Text, Text, LongWritable> {
  /** The task whose first attempt fails, after it has worked for three seconds. */
  public static final String FLAKY_TASK = "paced.flaky-task";

  /** The task whose first attempt takes minutes for each record, so that a twin must win. */
  public static final String SLOW_TASK = "paced.slow-task";

  /** The message of the failure. */
  public static final String ERROR = "paced.error";

  @Override
  protected void map(LongWritable offset, Text line, Context context)
      throws IOException, InterruptedException {
    Thread.sleep(isFirstOf(SLOW_TASK, context) ? 200_000 : 100);
    context.write(line, new LongWritable(1));
  }

  @Override
  protected void cleanup(Context context) throws IOException, InterruptedException {
    if (isFirstOf(FLAKY_TASK, context)) {
      String error = context.getConfiguration().get(ERROR, "the lookup service hung up");
      System.err.println("About to fail: " + error);
      Thread.sleep(3_000);
      throw new IOException(error);
    }
  }

  private static boolean isFirstOf(String key, Context context) {
    TaskAttemptID attempt = context.getTaskAttemptID();
    // Each master numbers attempts from a thousand of its own.
    return attempt.getId() % 1_000 == 0
        && attempt.getTaskID().getId() == context.getConfiguration().getInt(key, -1);
  }
}

package dev.reprise.system.jobs.local;

import dev.reprise.system.jobs.ProbeJob;
import java.io.IOException;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;

/** The probe's mapper, which also counts itself under one very long key. */
public final class LongKeyMapper extends ProbeJob.Emit {
  public static String longKey() {
    return "a".repeat(8 << 20);
  }

  @Override
  protected void cleanup(Context context) throws IOException, InterruptedException {
    context.write(new Text(longKey()), new LongWritable(1));
  }
}

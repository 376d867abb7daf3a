package dev.reprise.system.jobs.local;

import dev.reprise.system.jobs.ProbeJob;
import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.lib.join.TupleWritable;
import org.apache.hadoop.util.ReflectionUtils;

/** The probe's mapper, which has Hadoop look up one of the job's classes in its own loader. */
public final class TupleMapper extends ProbeJob.Emit {
  public static final class Label extends Text {}

  @Override
  protected void setup(Context context) throws IOException {
    TupleWritable copy = new TupleWritable();
    ReflectionUtils.copy(
        context.getConfiguration(), new TupleWritable(new Writable[] {new Label()}), copy);
    if (!(copy.get(0) instanceof Label)) {
      throw new IOException("Hadoop found another class of that name");
    }
  }
}

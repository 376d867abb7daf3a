package dev.reprise.system.jobs.local;

import dev.reprise.system.local.library.Shout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;

/** Looks its number up in a cached file, and passes the line through a library's class. */
public final class LookupMapper extends Mapper<LongWritable, Text, Text, LongWritable> {
  public static final String LINK = "names";

  @Override
  protected void map(LongWritable offset, Text number, Context context)
      throws IOException, InterruptedException {
    String name = Files.readAllLines(Path.of(LINK)).get(Integer.parseInt(number.toString()));
    context.write(new Text(Shout.of(name)), new LongWritable(1));
  }
}

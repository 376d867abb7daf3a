package dev.reprise.system.jobs.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.system.jobs.ProbeJob;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.util.ReflectionUtils;

/** Writes what it finds under names that other jobs use too, each as {@code NAME=FINDING}. */
public final class WitnessMapper extends ProbeJob.Emit {
  public static final String ABSENT = "absent";
  private static final List<String> CLASSES = List.of("InJar", "InLibrary");
  private static final List<String> FILES = List.of("file.txt", "archive/packed.txt", "cached.txt");

  @Override
  protected void cleanup(Context context) throws IOException, InterruptedException {
    Configuration conf = context.getConfiguration();
    for (String name : CLASSES) {
      Class<?> type = conf.getClassByNameOrNull(name);
      tell(context, name, type == null ? ABSENT : ReflectionUtils.newInstance(type, conf));
      tell(context, name + ".txt", read(conf.getResource(name + ".txt")));
    }
    for (String name : FILES) {
      tell(context, name, Files.exists(Path.of(name)) ? Files.readString(Path.of(name)) : ABSENT);
    }
  }

  /** Through the URL, since the JDK may answer that from a jar that it has opened before. */
  private static String read(URL resource) throws IOException {
    if (resource == null) {
      return ABSENT;
    }
    try (InputStream in = resource.openStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private static void tell(Context context, String name, Object finding)
      throws IOException, InterruptedException {
    context.write(new Text(name + "=" + finding), new LongWritable());
  }
}

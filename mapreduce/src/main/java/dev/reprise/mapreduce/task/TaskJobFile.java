package dev.reprise.mapreduce.task;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * The {@code job.xml} in the working directory, which stock Hadoop rewrites with each task's own
 * settings. That takes longer than a short map, so it is done only for a task that may read it.
 */
final class TaskJobFile {
  private TaskJobFile() {}

  static void offer(JobConf conf) {
    boolean streams =
        conf.get("stream.map.streamprocessor") != null
            || conf.get("stream.reduce.streamprocessor") != null;
    if (!streams && conf.getClassLoader() instanceof AttemptLoader loader) {
      loader.beforeJobFileIsRead(() -> write(conf));
    } else {
      write(conf);
    }
  }

  private static void write(JobConf conf) {
    Path file = Path.of(MRJobConfig.JOB_CONF_FILE);
    try {
      // Not written in place: the name is a link to a file that all workers share.
      Path draft = Files.createTempFile(Path.of(""), "job", ".xml");
      try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(draft))) {
        conf.writeXml(out);
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package dev.reprise.mapreduce.task;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.SYNC;

import dev.reprise.engine.JobFolder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.slf4j.LoggerFactory;

/**
 * Where a map reads its split. A node fetches the job's splits once, since opening them on HDFS is
 * much of what a short map costs.
 */
final class SplitFile {
  /** Beyond this, the copies on all nodes could cost more than they save. */
  private static final long MAX_COPIED_BYTES = 4 << 20;

  private SplitFile() {}

  static Path find(JobConf conf, JobFolder folder) throws IOException {
    Path staged =
        JobSubmissionFiles.getJobSplitFile(new Path(conf.get(MRJobConfig.MAPREDUCE_JOB_DIR)));
    FileSystem fs = staged.getFileSystem(conf);
    if (conf.getNumMapTasks() < 2 || fs instanceof LocalFileSystem) {
      return staged;
    }
    String name = staged.getName();
    try {
      java.nio.file.Path copy =
          folder
              .prepared("splits", draft -> copyIfSmall(fs, staged, draft.resolve(name)))
              .resolve(name);
      return Files.exists(copy) ? new Path(copy.toUri()) : staged;
    } catch (IOException e) {
      // One full disk must not fail maps that could spill to the others.
      LoggerFactory.getLogger(SplitFile.class).warn("Could not copy {} to this node", staged, e);
      return staged;
    }
  }

  private static void copyIfSmall(FileSystem fs, Path staged, java.nio.file.Path copy)
      throws IOException {
    if (fs.getFileStatus(staged).getLen() <= MAX_COPIED_BYTES) {
      try (InputStream in = fs.open(staged)) {
        // Synced, or a power cut could leave it short for the rest of the job.
        Files.write(copy, in.readAllBytes(), CREATE_NEW, SYNC);
      }
    }
  }
}

package dev.reprise.mapreduce.task;

import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * What attempts leave in a node's local folder: map output, spills and merges, all named for them.
 */
public final class MapOutputs {
  private MapOutputs() {}

  public static void remove(Path localDir, String job) throws IOException {
    String prefix = job.replaceFirst("^job_", "attempt_") + "_";
    for (Path folder :
        job.startsWith("job_") ? List.of(localDir, localDir.resolve("output")) : List.<Path>of()) {
      for (String name :
          Files.isDirectory(folder) ? new LocalFolder(folder).list() : List.<String>of()) {
        if (name.replaceFirst("^\\.", "").startsWith(prefix)) {
          new LocalFolder(folder.resolve(name)).deleteAll();
        }
      }
    }
  }
}

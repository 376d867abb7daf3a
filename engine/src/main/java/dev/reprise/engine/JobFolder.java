package dev.reprise.engine;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * A job's own folder on this node. All its attempts here share it, and it goes when the job ends.
 */
public interface JobFolder {
  /** Fills an empty folder. */
  interface Filler {
    void fill(Path folder) throws IOException;
  }

  /** The names of the files that were submitted with the job. */
  List<String> fileNames();

  /** One of those files, read-only. It is fetched and verified unless the node has it. */
  Path file(String name) throws IOException;

  /** A subfolder that is filled once on each node, however many attempts ask for it at a time. */
  Path prepared(String name, Filler filler) throws IOException;
}

package dev.reprise.engine;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Fetches workers' logs from their nodes. May block, and is called on several threads. */
public interface WorkerLogs {
  /** For a master whose workers keep none that it can reach. */
  WorkerLogs NONE = (worker, node, file, maxBytes) -> null;

  /** The end of one file in the worker's log folder, or null if there is no such file. */
  @Nullable String read(String worker, String node, String file, int maxBytes) throws IOException;
}

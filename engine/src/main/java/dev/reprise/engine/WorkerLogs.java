package dev.reprise.engine;

import dev.reprise.proto.AttemptId;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Fetches workers' logs from their nodes. May block, and is called on several threads. */
public interface WorkerLogs {
  /** For a master whose workers keep none that it can reach. */
  WorkerLogs NONE = (worker, node, file, maxBytes) -> null;

  /** The logs that a worker has, and each of its attempts under a name with a {@link #suffixOf}. */
  List<String> FILES = List.of("stdout", "stderr", "syslog");

  /** The system property in which a worker finds the folder of its logs. */
  String FOLDER_PROPERTY = "reprise.log.dir";

  /** Empty if this process has no runner of that name, which alone can tell. */
  static Optional<String> suffixOf(String runner, AttemptId attempt) {
    return Plugins.named(runner, TaskRunner.class, TaskRunner::name)
        .map(found -> "_" + found.logName(attempt));
  }

  /** The end of one file in the worker's log folder, or null if there is no such file. */
  @Nullable String read(String worker, String node, String file, int maxBytes) throws IOException;
}

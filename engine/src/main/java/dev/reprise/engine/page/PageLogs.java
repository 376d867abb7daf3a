package dev.reprise.engine.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.engine.LogTails;
import dev.reprise.engine.WorkerLogs;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;

/** Where the page finds logs. */
public final class PageLogs {
  private static final int MOST_BYTES = 64 << 10;

  private PageLogs() {}

  /** A session's, of which each attempt has its own. */
  public static Page.Logs onNodes(WorkerLogs logs) {
    return attempt -> {
      Optional<String> suffix = WorkerLogs.suffixOf(attempt.getRunner(), attempt.getAttempt());
      if (suffix.isEmpty()) {
        return "";
      }
      StringBuilder text = new StringBuilder();
      for (String file : WorkerLogs.FILES) {
        String end =
            logs.read(attempt.getWorker(), attempt.getNode(), file + suffix.get(), MOST_BYTES);
        if (end != null && !end.isEmpty()) {
          text.append("== ").append(file).append('\n').append(end.stripTrailing()).append('\n');
        }
      }
      return text.toString();
    };
  }

  /** A local run's folder of logs, which has a file for each worker. */
  public static Page.Logs inFolder(Path folder) {
    return attempt -> {
      // The name comes from a history, which may come from anyone.
      if (!attempt.getWorker().matches("\\w[\\w.-]*")) {
        return "";
      }
      Path file = folder.resolve(attempt.getWorker() + ".log");
      return Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
          ? new String(LogTails.read(file, MOST_BYTES), UTF_8)
          : "";
    };
  }
}

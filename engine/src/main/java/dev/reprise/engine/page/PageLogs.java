package dev.reprise.engine.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** Where the page finds logs. */
public final class PageLogs {
  private PageLogs() {}

  /** A local run's folder of logs, which has a file for each worker. */
  public static Page.Logs inFolder(Path folder) {
    return attempt -> {
      // The name comes from a history, which may come from anyone.
      if (!attempt.getWorker().matches("\\w[\\w.-]*")) {
        return "";
      }
      Path file = folder.resolve(attempt.getWorker() + ".log");
      if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
        return "";
      }
      try (SeekableByteChannel log = Files.newByteChannel(file)) {
        log.position(Math.max(0, log.size() - Page.LOG_BYTES));
        return new String(Channels.newInputStream(log).readNBytes(Page.LOG_BYTES), UTF_8);
      }
    };
  }
}

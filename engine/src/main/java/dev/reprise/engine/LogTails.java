package dev.reprise.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** The ends of logs, which say most about a failure. */
public final class LogTails {
  private LogTails() {}

  /** Follows no link, since a task may have put one there. */
  public static byte[] read(Path log, int maxBytes) throws IOException {
    try (InputStream in = Files.newInputStream(log, LinkOption.NOFOLLOW_LINKS)) {
      in.skipNBytes(Math.max(0, Files.size(log) - maxBytes));
      return in.readNBytes(maxBytes);
    }
  }

  /**
   * To be added to a reason: whole lines after the introduction, or nothing if the log is empty or
   * gone.
   */
  public static String quote(Path log, int maxBytes, String introduction) {
    try {
      String end = new String(read(log, maxBytes), UTF_8).strip();
      return end.isEmpty()
          ? ""
          : "; "
              + introduction
              + ":\n"
              + (Files.size(log) > maxBytes ? end.substring(end.indexOf('\n') + 1) : end);
    } catch (IOException e) {
      return "";
    }
  }
}

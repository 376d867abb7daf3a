package dev.reprise.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The ends of logs, which say most about a failure. */
public final class LogTails {
  private LogTails() {}

  /**
   * To be added to a reason: whole lines after the introduction, or nothing if the log is empty or
   * gone.
   */
  public static String quote(Path log, int maxBytes, String introduction) {
    try (InputStream in = Files.newInputStream(log)) {
      long skipped = in.skip(Math.max(0, Files.size(log) - maxBytes));
      String end = new String(in.readNBytes(maxBytes), UTF_8).strip();
      return end.isEmpty()
          ? ""
          : "; "
              + introduction
              + ":\n"
              + (skipped > 0 ? end.substring(end.indexOf('\n') + 1) : end);
    } catch (IOException e) {
      return "";
    }
  }
}

package dev.reprise.bench.jobs;

import dev.reprise.bench.support.Folders;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** The SHA-256 of each part file, in order. Names are left out: an engine may choose its own. */
public record OutputDigest(List<String> parts) {
  public static OutputDigest of(Path folder) throws IOException {
    List<String> parts = new ArrayList<>();
    for (Path file : Folders.list(folder)) {
      if (file.getFileName().toString().startsWith("part-")) {
        parts.add(sha256(file));
      }
    }
    return new OutputDigest(List.copyOf(parts));
  }

  /** The answer of {@code pi}, which prints it and deletes its files. */
  static OutputDigest ofEstimate(Path log) throws IOException {
    return new OutputDigest(
        Files.readAllLines(log).stream()
            .filter(line -> line.startsWith("Estimated value"))
            .toList());
  }

  private static String sha256(Path file) throws IOException {
    MessageDigest digest;
    try {
      digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
    try (InputStream content = new DigestInputStream(Files.newInputStream(file), digest)) {
      content.transferTo(OutputStream.nullOutputStream());
    }
    return HexFormat.of().formatHex(digest.digest());
  }
}

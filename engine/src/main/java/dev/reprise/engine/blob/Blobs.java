package dev.reprise.engine.blob;

import com.google.protobuf.ByteString;
import dev.reprise.engine.RefusedException;
import dev.reprise.proto.BlobChunk;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** How blobs are named and checked. */
public final class Blobs {
  public static final long MAX_BYTES = 4L << 30;
  public static final int CHUNK_BYTES = 1 << 20;
  private static final Pattern HASH = Pattern.compile("[0-9a-f]{64}");

  /** Content that can be read more than once. */
  public interface Source {
    InputStream open() throws IOException;
  }

  private Blobs() {}

  public static boolean isHash(String name) {
    return HASH.matcher(name).matches();
  }

  public static String hashOf(Source source) throws IOException {
    MessageDigest digest = newDigest();
    try (InputStream in = new DigestInputStream(source.open(), digest)) {
      in.transferTo(OutputStream.nullOutputStream());
    }
    return HexFormat.of().formatHex(digest.digest());
  }

  /** The next chunk of a stream. The last one is short, or empty. */
  public static BlobChunk nextChunk(String hash, InputStream in) throws IOException {
    byte[] data = in.readNBytes(CHUNK_BYTES);
    return BlobChunk.newBuilder()
        .setBlob(hash)
        .setData(ByteString.copyFrom(data))
        .setLast(data.length < CHUNK_BYTES)
        .build();
  }

  static void checkHash(String name) throws RefusedException {
    if (!isHash(name)) {
      throw new RefusedException(
          "a blob is named by its SHA-256, in 64 lower-case hexadecimal digits");
    }
  }

  static void verify(String hash, MessageDigest content) throws RefusedException {
    String found = HexFormat.of().formatHex(content.digest());
    if (!found.equals(hash)) {
      throw new RefusedException(
          "the blob " + hash + " has other content, whose SHA-256 is " + found);
    }
  }

  static MessageDigest newDigest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-256", e);
    }
  }

  /** Refuses a file that cannot be read, since that is no reason to try another master. */
  public static InputStream openToSend(Source source) throws RefusedException {
    try {
      return source.open();
    } catch (IOException e) {
      throw new RefusedException("a file of the job cannot be read: " + e);
    }
  }
}

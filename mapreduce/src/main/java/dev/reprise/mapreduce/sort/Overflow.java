package dev.reprise.mapreduce.sort;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pair that did not fit where it was being written. Most of a large one waits on disk, since the
 * heap may have no room for it beside the sort buffer.
 */
final class Overflow extends OutputStream {
  private static final int MEMORY_BYTES = 1 << 20;

  private final ByteArrayOutputStream latest = new ByteArrayOutputStream();
  private @Nullable FileChannel earlier;

  @Override
  public void write(int value) throws IOException {
    latest.write(value);
    keepSmall();
  }

  @Override
  public void write(byte[] from, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      int piece = Math.min(MEMORY_BYTES, length - done);
      latest.write(from, offset + done, piece);
      done += piece;
      keepSmall();
    }
  }

  private void keepSmall() throws IOException {
    if (latest.size() >= MEMORY_BYTES) {
      if (earlier == null) {
        earlier =
            FileChannel.open(
                Files.createTempFile("record-", ""),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
      }
      latest.writeTo(Channels.newOutputStream(earlier));
      latest.reset();
    }
  }

  /** The header and then the pair. Closing it frees the disk. */
  InputStream after(byte[] header) throws IOException {
    return new SequenceInputStream(
        Collections.enumeration(
            List.of(
                new ByteArrayInputStream(header),
                earlier == null
                    ? InputStream.nullInputStream()
                    : Channels.newInputStream(earlier.position(0)),
                new ByteArrayInputStream(latest.toByteArray()))));
  }
}

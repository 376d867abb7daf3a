package dev.reprise.recovery;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import dev.reprise.proto.FileHeader;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads one history file, telling a torn end, which is dropped, from damage, which is an error. */
final class FrameReader implements Closeable {
  private static final int MOST_KEPT_BYTES = 1 << 20;

  private final String file;
  private final InputStream in;
  private byte[] kept = new byte[0];
  private long offset;
  private long frameOffset;

  FrameReader(Folder folder, String name) throws IOException {
    this.file = folder.locate(name);
    this.in = new BufferedInputStream(folder.read(name), 1 << 16);
  }

  /** The header, or null if the file ends before it is whole. */
  @Nullable FileHeader header() throws IOException {
    byte[] expected = Frames.signature();
    byte[] start = read(expected.length + Integer.BYTES);
    int compared = Math.min(start.length, expected.length);
    if (!Arrays.equals(start, 0, compared, expected, 0, compared)) {
      if (isZero(start) && restIsZero()) {
        return null;
      }
      throw fault("this is not a Reprise history");
    }
    if (start.length < expected.length + Integer.BYTES) {
      return null;
    }
    int version = ByteBuffer.wrap(start).getInt(expected.length);
    if (version != Frames.VERSION) {
      frameOffset = expected.length;
      throw fault(
          "the format version is "
              + Integer.toUnsignedString(version)
              + ", but this Reprise reads only version "
              + Frames.VERSION
              + "; a newer Reprise wrote the file, or it is damaged");
    }
    return next(FileHeader.parser());
  }

  /** The next whole frame, or null at the end. */
  <T> @Nullable T next(Parser<T> parser) throws IOException {
    frameOffset = offset;
    byte[] prefix = read(Frames.LENGTH_BYTES);
    if (prefix.length < Frames.LENGTH_BYTES) {
      return null;
    }
    int length = ByteBuffer.wrap(prefix).getInt(0);
    if (ByteBuffer.wrap(prefix).getInt(Integer.BYTES)
        != Frames.checksum(prefix, 0, Integer.BYTES)) {
      // After a power cut, some file systems show zeros for what was never written.
      if (prefix[prefix.length - 1] == 0 && restIsZero()) {
        return null;
      }
      throw fault("damaged: the length of a batch does not match its checksum");
    }
    if (length < 0 || length > Frames.MAX_PAYLOAD) {
      throw fault("damaged: a batch claims " + Integer.toUnsignedString(length) + " bytes");
    }
    byte[] body = readBody(length + Frames.CHECKSUM_BYTES);
    if (body == null) {
      return null;
    }
    int checksum = ByteBuffer.wrap(body).getInt(length);
    if (checksum != Frames.checksum(body, 0, length)) {
      if (checksum == 0 && restIsZero()) {
        return null;
      }
      throw fault("damaged: a batch does not match its checksum");
    }
    try {
      return parser.parseFrom(body, 0, length);
    } catch (InvalidProtocolBufferException e) {
      throw undecodable(e);
    }
  }

  HistoryException undecodable(InvalidProtocolBufferException cause) {
    return fault("damaged: a batch cannot be decoded: " + cause.getMessage());
  }

  /** Where the frame read last begins. */
  long frameOffset() {
    return frameOffset;
  }

  /** Goes forward to an offset that {@link #frameOffset} has given for the same file. */
  void skipTo(long frame) throws IOException {
    in.skipNBytes(frame - offset);
    offset = frame;
  }

  /** An error about the frame read last. */
  HistoryException fault(String fault) {
    return new HistoryException(file, frameOffset, fault);
  }

  /** Memory grows with the bytes that are there, not with the number asked for. */
  private byte[] read(int count) throws IOException {
    byte[] bytes = in.readNBytes(count);
    offset += bytes.length;
    return bytes;
  }

  /** Null if fewer are there. The array may be longer, and is good until the next call. */
  private byte @Nullable [] readBody(int count) throws IOException {
    if (count > MOST_KEPT_BYTES) {
      byte[] body = read(count);
      return body.length == count ? body : null;
    }
    if (kept.length < count) {
      kept = new byte[2 * count];
    }
    int found = in.readNBytes(kept, 0, count);
    offset += found;
    return found == count ? kept : null;
  }

  private boolean restIsZero() throws IOException {
    for (byte[] chunk = read(1 << 16); chunk.length > 0; chunk = read(1 << 16)) {
      if (!isZero(chunk)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isZero(byte[] bytes) {
    return IntStream.range(0, bytes.length).allMatch(index -> bytes[index] == 0);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}

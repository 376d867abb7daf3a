package dev.reprise.recovery;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.MessageLite;
import dev.reprise.proto.Batch;
import dev.reprise.proto.Event;
import dev.reprise.proto.FileHeader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;

/** The bytes of every history file: a signature, a version, then checksummed frames. */
final class Frames {
  static final int VERSION = 1;
  static final int MAX_PAYLOAD = 1 << 30;
  static final int LENGTH_BYTES = 8;
  static final int CHECKSUM_BYTES = 4;

  private Frames() {}

  static byte[] signature() {
    return "REPRISE\n".getBytes(US_ASCII);
  }

  static byte[] fileStart(FileHeader header) throws IOException {
    byte[] frame = frame(header);
    byte[] signature = signature();
    return ByteBuffer.allocate(signature.length + Integer.BYTES + frame.length)
        .put(signature)
        .putInt(VERSION)
        .put(frame)
        .array();
  }

  static byte[] batch(List<Event> events) throws IOException {
    return frame(Batch.newBuilder().addAllEvents(events).build());
  }

  /** Smaller and quicker to read, if there are many events. */
  static byte[] packedBatch(List<Event> events) throws IOException {
    return frame(Batch.newBuilder().setPacked(EventPacker.pack(events)).build());
  }

  /** The length has its own checksum, or a damaged one would pass for a file that ends early. */
  static byte[] frame(MessageLite message) throws IOException {
    int length = message.getSerializedSize();
    if (length < 0 || length > MAX_PAYLOAD) {
      throw new IOException("cannot store more than " + MAX_PAYLOAD + " bytes at once");
    }
    byte[] bytes = new byte[LENGTH_BYTES + length + CHECKSUM_BYTES];
    ByteBuffer frame = ByteBuffer.wrap(bytes).putInt(length);
    frame.putInt(checksum(bytes, 0, Integer.BYTES));
    message.writeTo(CodedOutputStream.newInstance(bytes, LENGTH_BYTES, length));
    frame.putInt(LENGTH_BYTES + length, checksum(bytes, LENGTH_BYTES, length));
    return bytes;
  }

  static int checksum(byte[] bytes, int offset, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, offset, length);
    return (int) crc.getValue();
  }
}

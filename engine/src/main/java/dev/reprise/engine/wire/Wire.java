package dev.reprise.engine.wire;

import com.google.protobuf.MessageLite;
import dev.reprise.proto.Ping;
import dev.reprise.proto.ToMaster;
import dev.reprise.state.JobSpecs;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.time.Duration;

/** The frames and the timing that both ends of a line agree on. */
public final class Wire {
  /** How often each side sends something. */
  public static final Duration BEAT = Duration.ofSeconds(1);

  /** After this many beats in which nothing came, a line is dropped. */
  public static final int SILENT_BEATS = 10;

  public static final ToMaster PING_MASTER =
      ToMaster.newBuilder().setPing(Ping.getDefaultInstance()).build();

  /** The largest message is the event that holds a job's description. */
  private static final int MAX_FRAME = JobSpecs.MAX_BYTES + (1 << 20);

  /** All that a stranger can make the other side hold. */
  private static final int MAX_HANDSHAKE_FRAME = 256;

  private Wire() {}

  /** A frame that is not encrypted, as those of a handshake are not. */
  public static byte[] frame(MessageLite message) {
    return frame(ByteBuffer.wrap(message.toByteArray()));
  }

  public static byte[] frame(ByteBuffer payload) {
    return ByteBuffer.allocate(Integer.BYTES + payload.remaining())
        .putInt(payload.remaining())
        .put(payload)
        .array();
  }

  public static int checkLength(int length, Handshake<?> handshake) throws ProtocolException {
    int limit = handshake.isDone() ? MAX_FRAME : MAX_HANDSHAKE_FRAME;
    if (length < 0 || length > limit) {
      throw new ProtocolException(
          "a frame of "
              + Integer.toUnsignedString(length)
              + " bytes is over the limit of "
              + limit);
    }
    return length;
  }
}

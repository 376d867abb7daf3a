package dev.reprise.engine.wire;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns bytes into messages, passing none on until the handshake is done. */
final class FrameDecoder<I> extends ByteToMessageDecoder {
  private final Parser<I> parser;
  private final Handshake<I> handshake;
  private final Runnable onTrusted;
  private boolean failed;
  int silentBeats;

  FrameDecoder(Parser<I> parser, Handshake<I> handshake, Runnable onTrusted) {
    this.parser = parser;
    this.handshake = handshake;
    this.onTrusted = onTrusted;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out)
      throws IOException {
    if (failed) {
      in.skipBytes(in.readableBytes());
      return;
    }
    if (handshake.isDone()) {
      silentBeats = 0;
    }
    try {
      I message = next(in);
      if (message != null && handshake.isDone()) {
        out.add(message);
      } else if (message != null) {
        shakeHands(context, message);
      }
    } catch (IOException e) {
      failed = true;
      throw e;
    }
  }

  private @Nullable I next(ByteBuf in) throws IOException {
    if (in.readableBytes() < Integer.BYTES) {
      return null;
    }
    int length = Wire.checkLength(in.getInt(in.readerIndex()), handshake);
    if (in.readableBytes() < Integer.BYTES + length) {
      return null;
    }
    return parser.parseFrom(
        handshake.open(in.skipBytes(Integer.BYTES).readSlice(length).nioBuffer()));
  }

  private void shakeHands(ChannelHandlerContext context, I message) throws IOException {
    MessageLite answer = handshake.answer(message);
    if (answer != null) {
      context
          .writeAndFlush(Unpooled.wrappedBuffer(Wire.frame(answer)))
          .addListener(Line.CLOSE_ON_FAILURE);
    }
    if (handshake.isDone()) {
      onTrusted.run();
    }
  }
}

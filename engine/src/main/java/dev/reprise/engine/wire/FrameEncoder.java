package dev.reprise.engine.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.MessageToMessageEncoder;
import java.net.ProtocolException;
import java.util.List;

/** Makes frames of messages. It runs on the network thread, which gives them their order. */
final class FrameEncoder extends MessageToMessageEncoder<ByteBuf> {
  private final Handshake<?> handshake;

  FrameEncoder(Handshake<?> handshake) {
    super(ByteBuf.class);
    this.handshake = handshake;
  }

  @Override
  protected void encode(ChannelHandlerContext context, ByteBuf message, List<Object> out)
      throws ProtocolException {
    out.add(Unpooled.wrappedBuffer(Wire.frame(handshake.seal(message.nioBuffer()))));
  }
}

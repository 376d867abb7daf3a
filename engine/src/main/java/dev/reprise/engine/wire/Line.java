package dev.reprise.engine.wire;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.netty.Connection;
import reactor.netty.NettyPipeline;

/**
 * One end of a reactor-netty connection: frames, the handshake, and heartbeats. The heartbeats are
 * sent and heard on the network thread, so they never wait for the master's loop.
 *
 * @param <I> what this end receives
 */
public final class Line<I extends MessageLite> implements Peer {
  static final ChannelFutureListener CLOSE_ON_FAILURE = ChannelFutureListener.CLOSE_ON_FAILURE;
  private static final Logger LOG = LoggerFactory.getLogger(Line.class);

  private final Connection connection;
  private final Channel channel;
  private final Handshake<I> handshake;
  private final FrameDecoder<I> decoder;
  private final Sinks.Empty<Void> trusted = Sinks.empty();
  private volatile boolean handling;

  public Line(
      Connection connection, Parser<I> parser, Handshake<I> handshake, Supplier<MessageLite> ping) {
    this.connection = connection;
    this.channel = connection.channel();
    this.handshake = handshake;
    this.decoder = new FrameDecoder<>(parser, handshake, () -> trusted.tryEmitEmpty().orThrow());
    // The decoder's answers in the handshake do not pass the encoder, and so stay plain.
    connection.addHandlerLast(decoder);
    // Not through the connection, which would take it out again just before the channel closes.
    channel.pipeline().addBefore(NettyPipeline.ReactiveBridge, null, new FrameEncoder(handshake));
    long beat = Wire.BEAT.toMillis();
    Future<?> beats =
        channel
            .eventLoop()
            .scheduleWithFixedDelay(() -> beat(ping), beat, beat, TimeUnit.MILLISECONDS);
    channel.closeFuture().addListener(closed -> beats.cancel(false));
  }

  /** Completes when both sides have proved themselves. */
  public Mono<Void> trusted() {
    return trusted.asMono();
  }

  /**
   * Hands over each message when the one before has been dealt with, so a busy receiver holds the
   * socket back. Completes, without an error, when the line has ended for whatever reason.
   */
  @SuppressWarnings("unchecked") // The decoder emits nothing else.
  public Mono<Void> receive(Function<I, Mono<Void>> handler) {
    return connection
        .inbound()
        .receiveObject()
        .concatMap(
            message -> {
              handling = true;
              return handler.apply((I) message).doOnTerminate(() -> handling = false);
            },
            1)
        .then()
        .doOnError(
            error ->
                LOG.info("The line to {} broke: {}", channel.remoteAddress(), error.toString()))
        .onErrorComplete()
        .doFinally(signal -> hangUp());
  }

  @Override
  public void send(MessageLite message) {
    channel
        .writeAndFlush(Unpooled.wrappedBuffer(message.toByteArray()))
        .addListener(CLOSE_ON_FAILURE);
  }

  /** Sends messages no faster than the other end reads them, then hangs up. */
  public void stream(Flux<? extends MessageLite> messages) {
    connection.onDispose(
        connection
            .outbound()
            .sendByteArray(messages.map(MessageLite::toByteArray))
            .then()
            .onErrorComplete()
            .subscribe(null, null, this::hangUp));
  }

  @Override
  public void hangUp() {
    channel.close().addListener(CLOSE_ON_FAILURE);
  }

  /** Beats are counted, not seconds, so a process that wakes from a freeze blames nobody for it. */
  private void beat(Supplier<MessageLite> ping) {
    if (!handling && ++decoder.silentBeats > Wire.SILENT_BEATS) {
      LOG.info("The line to {} has fallen silent", channel.remoteAddress());
      hangUp();
    } else if (handshake.isDone()) {
      send(ping.get());
    }
  }
}

package dev.reprise.engine.wire;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.TimeUnit;
import reactor.netty.resources.LoopResources;

/**
 * A server's network thread. Not reactor-netty's own, whose end starts another thread that stays.
 */
public final class IoThreads implements LoopResources, AutoCloseable {
  private final EventLoopGroup group;

  public IoThreads(String name) {
    group =
        new MultiThreadIoEventLoopGroup(
            1, new DefaultThreadFactory(name, true), NioIoHandler.newFactory());
  }

  @Override
  public EventLoopGroup onServer(boolean isNative) {
    return group;
  }

  @Override
  public void close() {
    group.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}

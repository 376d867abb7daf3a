package dev.reprise.system.yarn;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.mapred.ShuffleChannelHandlerContext;
import org.apache.hadoop.mapred.ShuffleChannelInitializer;
import org.apache.hadoop.mapred.ShuffleHandler;
import org.apache.hadoop.mapreduce.security.token.JobTokenSecretManager;

/** Hadoop's shuffle service on a free loopback port. Its own start binds the wildcard address. */
public final class LoopbackShuffle extends ShuffleHandler {
  private static final AtomicInteger CONNECTIONS = new AtomicInteger();

  private static volatile boolean answering = true;

  private final EventLoopGroup threads = new NioEventLoopGroup(1);
  private int boundPort;

  /** How often reducers have called any node so far. */
  static int connections() {
    return CONNECTIONS.get();
  }

  /** Makes every node hang up on reducers, or serve them again. */
  static void setAnswering(boolean answers) {
    answering = answers;
  }

  @Override
  protected void serviceStart() throws InterruptedException {
    userRsrc = new ConcurrentHashMap<>();
    secretManager = new JobTokenSecretManager();
    ShuffleChannelHandlerContext context = createHandlerContext();
    var server =
        new ServerBootstrap()
            .group(threads)
            .channel(NioServerSocketChannel.class)
            .childHandler(
                new ShuffleChannelInitializer(context, null) {
                  @Override
                  public void initChannel(SocketChannel channel)
                      throws GeneralSecurityException, IOException {
                    CONNECTIONS.incrementAndGet();
                    if (answering) {
                      super.initChannel(channel);
                    } else {
                      var unused = channel.close();
                    }
                  }
                })
            .bind(InetAddress.getLoopbackAddress(), 0)
            .sync();
    boundPort = ((InetSocketAddress) server.channel().localAddress()).getPort();
    // Reducers sign their requests with the port.
    context.port = boundPort;
  }

  @Override
  public synchronized ByteBuffer getMetaData() {
    try {
      return serializeMetaData(boundPort);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  protected void serviceStop() throws Exception {
    var unused = threads.shutdownGracefully(0, 1, TimeUnit.SECONDS).sync();
    super.serviceStop();
  }
}

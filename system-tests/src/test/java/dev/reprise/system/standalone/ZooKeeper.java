package dev.reprise.system.standalone;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** A real server on loopback, which keeps its port and its data when it is started again. */
final class ZooKeeper implements AutoCloseable {
  private static final int TICK_MILLIS = 250;

  private final Path folder;
  private final int port = Standalone.freePort();
  private ZooKeeperServer server;
  private ServerCnxnFactory connections;

  ZooKeeper(Path folder) throws IOException, InterruptedException {
    this.folder = Files.createDirectories(folder);
    start();
  }

  void start() throws IOException, InterruptedException {
    server = new ZooKeeperServer(folder.toFile(), folder.toFile(), TICK_MILLIS);
    connections =
        ServerCnxnFactory.createFactory(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    connections.startup(server);
  }

  String connectString() {
    return "127.0.0.1:" + port;
  }

  @Override
  public void close() throws IOException {
    connections.shutdown();
    server.getTxnLogFactory().close();
  }
}

package dev.reprise.system.differential;

import dev.reprise.system.Launched;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;

/** An empty HSQLDB on loopback. */
final class Database implements AutoCloseable {
  static final Path JAR = OnBothFrameworks.TOOLS.resolve("hsqldb.jar");

  /** Its older name. Given the newer, {@code dbcount} starts a server open to every address. */
  static final String DRIVER = "org.hsqldb.jdbcDriver";

  private final int port;
  private final Launched server;

  Database(Path scratch) throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    server =
        new Launched(
            new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                JAR.toString(),
                "org.hsqldb.server.Server",
                "--address",
                "127.0.0.1",
                "--port",
                Integer.toString(port),
                "--database.0",
                "mem:pages",
                "--dbname.0",
                "pages"),
            scratch);
  }

  /** Waits until the server answers there. */
  String url() {
    Launched.until("the database is online", () -> server.out().contains("is online"));
    return "jdbc:hsqldb:hsql://127.0.0.1:" + port + "/pages";
  }

  @Override
  public void close() {
    server.close();
  }
}

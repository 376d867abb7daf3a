package dev.reprise.system.yarn;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A web server on loopback that notes the end notifications it gets. */
final class NotifiedServer implements AutoCloseable {
  private final List<String> queries = new CopyOnWriteArrayList<>();
  private final HttpServer server;

  NotifiedServer() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/ended",
        exchange -> {
          queries.add(exchange.getRequestURI().getQuery());
          exchange.sendResponseHeaders(200, -1);
          exchange.close();
        });
    server.start();
  }

  /** The option that makes a job call it. */
  String option() {
    return "-Dmapreduce.job.end-notification.url=http://127.0.0.1:"
        + server.getAddress().getPort()
        + "/ended?$jobId=$jobStatus";
  }

  List<String> queries() {
    return queries;
  }

  @Override
  public void close() {
    server.stop(0);
  }
}

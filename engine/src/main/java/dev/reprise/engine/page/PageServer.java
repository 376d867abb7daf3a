package dev.reprise.engine.page;

import dev.reprise.engine.master.Endpoint;
import dev.reprise.engine.rest.Call;
import dev.reprise.engine.rest.Http;
import dev.reprise.engine.rest.ProblemException;
import dev.reprise.engine.rest.RestServer;
import dev.reprise.engine.rest.Route;
import java.io.IOException;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import reactor.core.publisher.Mono;

/** A port for the page alone. */
public final class PageServer implements AutoCloseable {
  private static final int KEY_BYTES = 16;

  private final RestServer server;
  private final String url;

  private PageServer(RestServer server, String url) {
    this.server = server;
    this.url = url;
  }

  /** Below a path that nobody can guess, since this machine's other users can dial the port too. */
  public static PageServer onLoopback(Page page, int port) throws IOException {
    Endpoint endpoint = Endpoint.loopback();
    RestServer server = RestServer.bind(endpoint, port, newKey());
    String prefix = "/" + HexFormat.of().formatHex(newKey());
    page.privateRoutes(prefix).forEach(server::add);
    for (String wrong : List.of("/", "/{key}", "/{key}/")) {
      server.add(new Route("GET", wrong, Route.Audience.VIEWERS, null, PageServer::refuse));
    }
    // So that a wrong address gets advice, and not a demand for a token that nobody has.
    server.allowReadsFrom(Set.of(InetAddress.getLoopbackAddress()));
    return new PageServer(server, Http.urlOf(endpoint.host(), server.port(), false) + prefix + "/");
  }

  private static Mono<Void> refuse(Call call) throws ProblemException {
    throw new ProblemException(404, "open the whole address that was printed");
  }

  private static byte[] newKey() {
    byte[] key = new byte[KEY_BYTES];
    new SecureRandom().nextBytes(key);
    return key;
  }

  public String url() {
    return url;
  }

  @Override
  public void close() {
    server.close();
  }
}

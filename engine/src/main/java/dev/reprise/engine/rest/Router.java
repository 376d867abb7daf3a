package dev.reprise.engine.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.blob.MissingBlobsException;
import dev.reprise.proto.api.Problem;
import dev.reprise.recovery.TrimmedException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Exceptions;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.netty.channel.AbortedException;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/** Lets a request in or not, finds its route, and turns a failure into an answer. */
final class Router {
  private static final Logger LOG = LoggerFactory.getLogger(Router.class);

  private final byte[] token;
  private final Scheduler readers;
  private final Scheduler writers;
  private final Scheduler timer;
  private final Connections connections;
  private final Supplier<String> outage;
  private final List<Route> routes = new CopyOnWriteArrayList<>();
  private volatile Set<InetAddress> viewers = Set.of();
  private volatile String viewersPath = "";

  /**
   * @param writers for all but GET, so that slow reads cannot hold up a kill
   * @param outage why there is no session here just now, or the empty string
   */
  Router(
      byte[] secret,
      Scheduler readers,
      Scheduler writers,
      Scheduler timer,
      Connections connections,
      Supplier<String> outage) {
    this.connections = connections;
    this.timer = timer;
    this.token = Tokens.of(secret).getBytes(UTF_8);
    this.readers = readers;
    this.writers = writers;
    this.outage = outage;
  }

  List<Route> routes() {
    return routes;
  }

  void allowReadsFrom(Set<InetAddress> addresses) {
    viewers = Set.copyOf(addresses);
  }

  void allowReadsBelow(String path) {
    viewersPath = path;
  }

  Mono<Void> handle(HttpServerRequest request, HttpServerResponse response) {
    response.header("Cache-Control", "no-store").header("X-Content-Type-Options", "nosniff");
    Scheduler threads = isGet(request) ? readers : writers;
    Call call = new Call(request, response, hasToken(request), threads, timer);
    if (call.isOwner()) {
      request.withConnection(connection -> connections.trust(connection.channel()));
    }
    // Settled before the queue, which strangers could otherwise fill.
    if (!call.isOwner() && !isViewer(request)) {
      return fail(call.withHeader("WWW-Authenticate", "Bearer"), stranger(call));
    }
    return Mono.fromCallable(() -> route(request, call))
        .subscribeOn(threads)
        .flatMap(answer -> answer)
        .onErrorResume(failure -> fail(call, Exceptions.unwrap(failure)));
  }

  private static boolean isGet(HttpServerRequest request) {
    return request.method().name().equals("GET");
  }

  private boolean hasToken(HttpServerRequest request) {
    String header = request.requestHeaders().get("Authorization", "");
    int start = Tokens.SCHEME.length();
    return header.regionMatches(true, 0, Tokens.SCHEME, 0, start)
        && MessageDigest.isEqual(token, header.substring(start).strip().getBytes(UTF_8));
  }

  /** By the socket's own address or a secret path, never by a header. */
  private boolean isViewer(HttpServerRequest request) {
    return isGet(request)
        && ((request.connectionRemoteAddress() instanceof InetSocketAddress peer
                && viewers.contains(peer.getAddress()))
            || isBelow(viewersPath, request.uri()));
  }

  /** In constant time, since the path is a secret. Dots in the rest are never resolved. */
  private static boolean isBelow(String path, String uri) {
    return !path.isEmpty()
        && uri.length() >= path.length()
        && MessageDigest.isEqual(
            path.getBytes(UTF_8), uri.substring(0, path.length()).getBytes(UTF_8));
  }

  private static ProblemException stranger(Call call) {
    return new ProblemException(
        401,
        call.header("Authorization") == null
            ? "this needs the header `Authorization: Bearer TOKEN`; `reprise token` prints it"
            : "the token is not this session's");
  }

  private Mono<Void> route(HttpServerRequest request, Call call) throws IOException {
    // Before the routes are read, since they are all in place once it is over.
    String unavailable = outage.get();
    String path = URI.create(request.uri()).getRawPath();
    List<String> segments =
        Stream.of(path.split("/", -1))
            .map(segment -> URLDecoder.decode(segment.replace("+", "%2B"), UTF_8))
            .toList();
    List<String> otherMethods = new ArrayList<>();
    for (Route route : routes) {
      Map<String, String> variables = route.match(segments);
      if (variables != null && route.method().equals(request.method().name())) {
        if (!call.isOwner() && route.audience() == Route.Audience.OWNER) {
          throw new ProblemException(403, "the read-only view does not show " + route.path());
        }
        call.bind(route, variables);
        return route.handler().handle(call);
      } else if (variables != null) {
        otherMethods.add(route.method());
      }
    }
    if (!otherMethods.isEmpty()) {
      call.withHeader("Allow", String.join(", ", otherMethods));
      throw new ProblemException(405, path + " takes " + String.join(" or ", otherMethods));
    }
    throw unavailable.isEmpty()
        ? new ProblemException(404, "there is no " + path + "; see " + Http.API + "/openapi.json")
        : new ProblemException(503, unavailable);
  }

  private Mono<Void> fail(Call call, Throwable failure) {
    if (call.hasAnswered() || failure instanceof AbortedException) {
      return Mono.error(failure);
    }
    Problem problem = problemOf(failure);
    return call.answer(problem.getStatus(), problem);
  }

  private Problem problemOf(Throwable failure) {
    if (failure instanceof ProblemException known) {
      return known.problem();
    }
    Problem.Builder problem = Problem.newBuilder().setReason(String.valueOf(failure.getMessage()));
    if (failure instanceof MissingBlobsException missing) {
      return problem.setStatus(409).addAllMissingBlobs(missing.blobs()).build();
    }
    if (failure instanceof TrimmedException) {
      return problem.setStatus(410).build();
    }
    if (failure instanceof RefusedException) {
      return problem.setStatus(400).build();
    }
    String unavailable = outage.get();
    if (!unavailable.isEmpty()) {
      return problem.setStatus(503).setReason(unavailable).build();
    }
    LOG.warn("Could not answer a request", failure);
    return problem.setStatus(500).setReason(failure.toString()).build();
  }
}

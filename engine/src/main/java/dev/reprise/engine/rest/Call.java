package dev.reprise.engine.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/** One request that has been let in, and the ways to answer it. */
public final class Call {
  static final Duration BODY_SILENCE = Duration.ofSeconds(30);

  private static final int BUFFERED_CHUNKS = 8;

  /** Called on a thread that may block. */
  public interface BodyHandler {
    Mono<Void> handle(byte[] body) throws IOException;
  }

  private final HttpServerRequest request;
  private final HttpServerResponse response;
  private final boolean isOwner;
  private final Scheduler threads;
  private final Scheduler timer;
  private final Map<String, List<String>> query;
  private Map<String, String> variables = Map.of();

  Call(
      HttpServerRequest request,
      HttpServerResponse response,
      boolean isOwner,
      Scheduler threads,
      Scheduler timer) {
    this.timer = timer;
    this.request = request;
    this.response = response;
    this.isOwner = isOwner;
    this.threads = threads;
    this.query = new QueryStringDecoder(request.uri()).parameters();
  }

  /** YARN's proxy adds parameters of its own, so only the owner's are checked. */
  void bind(Route route, Map<String, String> pathVariables) throws ProblemException {
    variables = pathVariables;
    Operation operation = route.operation();
    for (String name : query.keySet()) {
      if (isOwner && operation != null && !operation.parameters.containsKey(name)) {
        throw new ProblemException(400, route.path() + " takes no parameter '" + name + "'");
      }
    }
  }

  /** False for the read-only view. */
  public boolean isOwner() {
    return isOwner;
  }

  /** Where its work may block. */
  public Scheduler threads() {
    return threads;
  }

  Scheduler timer() {
    return timer;
  }

  public String variable(String name) {
    return requireNonNull(variables.get(name), name);
  }

  /** A query parameter, or the empty string. */
  public String text(String name) {
    return query.getOrDefault(name, List.of("")).get(0);
  }

  public long number(String name, long fallback, long min, long max) throws ProblemException {
    return text(name).isEmpty() ? fallback : parse(name, text(name), min, max);
  }

  static long parse(String name, String text, long min, long max) throws ProblemException {
    long value = text.matches("[0-9]{1,18}") ? Long.parseLong(text) : -1;
    if (value < min || value > max) {
      String range = max == Long.MAX_VALUE ? "" : " from " + min + " to " + max;
      throw new ProblemException(
          400, name + " must be a whole number" + range + ", not '" + text + "'");
    }
    return value;
  }

  public @Nullable String header(String name) {
    return request.requestHeaders().get(name);
  }

  public Call withHeader(String name, String value) {
    response.header(name, value);
    return this;
  }

  /** The body in pieces, on threads that may block. The sender is held back meanwhile. */
  public Flux<byte[]> body(long maxBytes) throws ProblemException {
    ProblemException tooLarge =
        new ProblemException(413, "the body may have " + maxBytes + " bytes");
    String declared = header("Content-Length");
    if (declared != null && parse("Content-Length", declared, 0, Long.MAX_VALUE) > maxBytes) {
      throw tooLarge;
    }
    AtomicLong size = new AtomicLong();
    return request
        .receive()
        .asByteArray()
        .<byte[]>handle(
            (chunk, sink) -> {
              if (size.addAndGet(chunk.length) > maxBytes) {
                sink.error(tooLarge);
              } else {
                sink.next(chunk);
              }
            })
        .timeout(BODY_SILENCE, timer)
        .onErrorMap(
            TimeoutException.class,
            silence ->
                new ProblemException(
                    408, "the body has stood still for " + BODY_SILENCE.toSeconds() + " s"))
        .publishOn(threads, BUFFERED_CHUNKS);
  }

  public Mono<Void> withBody(int maxBytes, BodyHandler handler) throws ProblemException {
    return body(maxBytes)
        .collect(ByteString::newOutput, (all, chunk) -> all.write(chunk, 0, chunk.length))
        .flatMap(all -> Mono.fromCallable(() -> handler.handle(all.toByteString().toByteArray())))
        .flatMap(answer -> answer);
  }

  public Mono<Void> answer(int status) {
    return response.status(status).send();
  }

  /** JSON, unless the client asks for protobuf. Without the token, the read-only view of it. */
  public Mono<Void> answer(int status, Message message) {
    return Http.PROTOBUF.equals(header("Accept"))
        ? answer(status, Http.PROTOBUF, shown(message).toByteArray())
        : answer(status, Http.JSON, (json(shown(message)) + "\n").getBytes(UTF_8));
  }

  public Mono<Void> answer(int status, String mediaType, byte[] body) {
    return response
        .status(status)
        .header(HttpHeaderNames.CONTENT_TYPE, mediaType)
        .sendByteArray(Mono.just(body))
        .then();
  }

  /** Sends each piece as it comes, at the client's pace. */
  public Mono<Void> stream(String mediaType, Flux<String> pieces) {
    return response
        .header(HttpHeaderNames.CONTENT_TYPE, mediaType)
        .sendString(pieces, UTF_8)
        .then();
  }

  boolean hasAnswered() {
    return response.hasSentHeaders();
  }

  Message shown(Message message) {
    return isOwner ? message : ReadOnlyView.of(message);
  }

  /** On one line, with zeros and empty lists. */
  public static String json(Message message) {
    try {
      return JsonFormat.printer()
          .alwaysPrintFieldsWithNoPresence()
          .omittingInsignificantWhitespace()
          .print(message);
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalStateException("only an Any can fail to print", e);
    }
  }
}

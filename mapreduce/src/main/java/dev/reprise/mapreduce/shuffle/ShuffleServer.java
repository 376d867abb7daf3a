package dev.reprise.mapreduce.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.engine.standalone.NodeKind;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelOption;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.ssl.SslContext;
import java.io.EOFException;
import java.io.IOException;
import java.net.BindException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import javax.crypto.SecretKey;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.security.SecureShuffleUtils;
import org.apache.hadoop.mapreduce.security.token.JobTokenSecretManager;
import org.apache.hadoop.mapreduce.task.reduce.ShuffleHeader;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.netty.ChannelBindException;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;
import reactor.netty.resources.LoopResources;

/** Serves a standalone node's map output to reducers, as a NodeManager's shuffle service would. */
public final class ShuffleServer implements AutoCloseable {
  private static final int THREADS = Math.max(2, Runtime.getRuntime().availableProcessors());
  private static final Duration IDLE_TIME = Duration.ofSeconds(30);

  /** One reducer's part of one map's output, and the header that goes before it. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Part(byte[] header, IndexEntry entry) {}

  private final String[] localDirs;
  private final SecretKey secret;
  private final LoopResources threads = LoopResources.create("reprise-shuffle-io", THREADS, true);
  private final Scheduler disk =
      Schedulers.newBoundedElastic(THREADS, Integer.MAX_VALUE, "reprise-shuffle-disk", 60, true);
  private final DisposableServer server;

  /** Throws a {@link BindException} if it cannot listen there. */
  public ShuffleServer(NodeKind.Store store) throws IOException {
    localDirs = new String[] {store.folder().toString()};
    secret = JobTokenSecretManager.createSecretKey(store.secret());
    HttpServer unbound =
        HttpServer.create()
            .host(store.bindHost())
            .port(store.port())
            .runOn(threads, false)
            .childOption(ChannelOption.TCP_NODELAY, true)
            .idleTimeout(IDLE_TIME)
            .handle(this::answer);
    if (store.tls() != null) {
      SslContext context = store.tls().forServer();
      unbound = unbound.secure(spec -> spec.sslContext(context));
    }
    try {
      server = unbound.bindNow();
    } catch (ChannelBindException e) {
      stopThreads();
      throw (BindException)
          new BindException("port " + store.port() + " cannot be bound on " + store.bindHost())
              .initCause(e);
    }
  }

  public int port() {
    return server.port();
  }

  private Mono<Void> answer(HttpServerRequest request, HttpServerResponse response) {
    String signature = request.requestHeaders().get(SecureShuffleUtils.HTTP_HEADER_URL_HASH, "");
    try {
      SecureShuffleUtils.verifyReply(signature, port() + request.uri(), secret);
    } catch (IOException | IllegalArgumentException e) {
      return refuse(response, HttpResponseStatus.UNAUTHORIZED, "the request is not signed");
    }
    if (!request.method().equals(HttpMethod.GET)) {
      return refuse(response, HttpResponseStatus.METHOD_NOT_ALLOWED, "only GET is served");
    }
    // All are looked up first, so that a missing one is a refusal and not a broken stream.
    return Mono.fromCallable(() -> partsOf(new QueryStringDecoder(request.uri()).parameters()))
        .subscribeOn(disk)
        .map(parts -> send(parts, signature, response))
        .onErrorResume(failure -> Mono.just(refuse(response, failure)))
        .flatMap(sending -> sending);
  }

  private List<Part> partsOf(Map<String, List<String>> query) throws IOException {
    int partition = Integer.parseInt(only("reduce", query));
    if (partition < 0) {
      throw new IllegalArgumentException("'reduce' is negative");
    }
    List<Part> parts = new ArrayList<>();
    for (String name : only("map", query).split(",", -1)) {
      TaskAttemptID map = TaskAttemptID.forName(name);
      IndexEntry entry = IndexEntry.read(localDirs, map, partition);
      DataOutputBuffer header = new DataOutputBuffer();
      new ShuffleHeader(map.toString(), entry.storedLength(), entry.rawLength(), partition)
          .write(header);
      parts.add(new Part(Arrays.copyOf(header.getData(), header.getLength()), entry));
    }
    return parts;
  }

  private static String only(String name, Map<String, List<String>> query) {
    List<String> values = query.getOrDefault(name, List.of());
    if (values.size() != 1) {
      throw new IllegalArgumentException("'" + name + "' must be given once");
    }
    return values.get(0);
  }

  private Mono<Void> send(List<Part> parts, String signature, HttpServerResponse response) {
    long length =
        parts.stream().mapToLong(part -> part.header().length + part.entry().storedLength()).sum();
    return response
        .header(HttpHeaderNames.CONTENT_LENGTH, Long.toString(length))
        .header(
            SecureShuffleUtils.HTTP_HEADER_REPLY_URL_HASH,
            SecureShuffleUtils.generateHash(signature.getBytes(UTF_8), secret))
        .sendHeaders()
        .then()
        .thenMany(Flux.fromIterable(parts).concatMap(part -> send(part, response)))
        .then();
  }

  /** Without TLS, the kernel copies from the file to the socket. */
  private static Mono<Void> send(Part part, HttpServerResponse response) {
    IndexEntry entry = part.entry();
    return response
        // As the file is sent, since reactor-netty takes any other bytes for the whole body.
        .sendUsing(part::header, (connection, bytes) -> Unpooled.wrappedBuffer(bytes), bytes -> {})
        .then()
        .then(
            Mono.defer(
                () ->
                    response.sendFile(entry.data(), entry.offset(), entry.storedLength()).then()));
  }

  private static Mono<Void> refuse(HttpServerResponse response, Throwable failure) {
    HttpResponseStatus status =
        failure instanceof IllegalArgumentException
            ? HttpResponseStatus.BAD_REQUEST
            : failure instanceof NoSuchFileException || failure instanceof EOFException
                ? HttpResponseStatus.NOT_FOUND
                : HttpResponseStatus.INTERNAL_SERVER_ERROR;
    return refuse(response, status, failure.toString());
  }

  private static Mono<Void> refuse(
      HttpServerResponse response, HttpResponseStatus status, String reason) {
    return response
        .status(status)
        .keepAlive(false)
        .header(HttpHeaderNames.CONTENT_TYPE, "text/plain; charset=utf-8")
        .header("X-Content-Type-Options", "nosniff")
        .sendString(Mono.just(reason + "\n"), UTF_8)
        .then();
  }

  private void stopThreads() {
    disk.dispose();
    threads.disposeLater(Duration.ZERO, Duration.ofSeconds(5)).block();
  }

  @Override
  public void close() {
    server.disposeNow();
    stopThreads();
  }
}

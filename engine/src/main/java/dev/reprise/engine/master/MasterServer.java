package dev.reprise.engine.master;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.engine.wire.Handshake;
import dev.reprise.engine.wire.IoThreads;
import dev.reprise.engine.wire.Line;
import dev.reprise.engine.wire.Tls;
import dev.reprise.proto.Command;
import dev.reprise.proto.DetachWorker;
import dev.reprise.proto.Follow;
import dev.reprise.proto.FromMaster;
import dev.reprise.proto.Ping;
import dev.reprise.proto.Reply;
import dev.reprise.proto.ToMaster;
import dev.reprise.recovery.TrimmedException;
import io.netty.channel.ChannelOption;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.BindException;
import java.net.ProtocolException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.netty.ChannelBindException;
import reactor.netty.Connection;
import reactor.netty.DisposableServer;
import reactor.netty.tcp.TcpServer;

/**
 * The port that workers, nodes and clients dial. It can be bound while the journal is still being
 * read.
 */
final class MasterServer implements AutoCloseable {
  private record Service(
      Supplier<Handshake<ToMaster>> handshakes,
      MasterLoop loop,
      JobEvents events,
      Desk desk,
      Desk nodes) {}

  private final IoThreads threads = new IoThreads("reprise-master-io");

  private final Set<Line<ToMaster>> lines = ConcurrentHashMap.newKeySet();
  private final Endpoint endpoint;
  private final DisposableServer server;
  private volatile @Nullable Service service;

  MasterServer(Endpoint endpoint) throws IOException {
    this.endpoint = endpoint;
    server =
        bind(
            secured(TcpServer.create(), endpoint.tls())
                .host(endpoint.bindHost())
                .runOn(threads, false)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .handle(
                    (in, out) ->
                        Mono.<Connection>create(sink -> in.withConnection(sink::success))
                            .flatMap(this::serve)),
            endpoint);
  }

  private static TcpServer secured(TcpServer server, @Nullable Tls tls) throws IOException {
    if (tls == null) {
      return server;
    }
    SslContext context = tls.forServer();
    return server.secure(spec -> spec.sslContext(context));
  }

  private static DisposableServer bind(TcpServer unbound, Endpoint endpoint) throws IOException {
    BindException failure =
        new BindException(
            "no port of " + endpoint.ports() + " can be bound on " + endpoint.bindHost());
    for (int port : endpoint.ports()) {
      try {
        return unbound.port(port).bindNow();
      } catch (ChannelBindException e) {
        failure.addSuppressed(e);
      }
    }
    throw failure;
  }

  int port() {
    return server.port();
  }

  void open(
      byte[] secret,
      long epoch,
      MasterLoop loop,
      JobEvents events,
      Desk desk,
      ResourceProvider resources) {
    Desk nodes =
        resources instanceof NodeReception reception ? reception.open(loop, endpoint) : Desk.NONE;
    service =
        new Service(
            () -> new Handshake.Accepting(secret, epoch, endpoint.encrypts()),
            loop,
            events,
            desk,
            nodes);
  }

  private Mono<Void> serve(Connection connection) {
    Service open = service;
    if (open == null) {
      return Mono.empty();
    }
    Line<ToMaster> line =
        new Line<>(
            connection,
            ToMaster.parser(),
            open.handshakes().get(),
            () ->
                FromMaster.newBuilder()
                    .setPing(Ping.newBuilder().setStalled(open.loop().isStalled()))
                    .build());
    Caller caller = new Caller(line, open);
    lines.add(line);
    connection.onDispose(caller::gone);
    return line.receive(caller::handle);
  }

  /** One trusted line, which may turn out to be a worker's, a node's or a client's. */
  private final class Caller {
    private final Line<ToMaster> line;
    private final Service service;
    private volatile String worker = "";
    private volatile Desk.@Nullable Visit visit;

    Caller(Line<ToMaster> line, Service service) {
      this.line = line;
      this.service = service;
    }

    Mono<Void> handle(ToMaster message) {
      return switch (message.getKindCase()) {
        case ATTACH -> {
          worker = message.getAttach().getReport().getWorker();
          yield post(Command.newBuilder().setAttachWorker(message.getAttach()));
        }
        case REPORT -> post(Command.newBuilder().setWorkerReport(message.getReport()));
        case FOLLOW -> Mono.fromRunnable(() -> follow(message.getFollow()));
        case KILL -> ask(Command.newBuilder().setKillJob(message.getKill()));
        case STOP_ATTEMPT -> ask(Command.newBuilder().setStopAttempt(message.getStopAttempt()));
        case NODE_REPORT, LOG_TAIL -> visit(service.nodes()).handle(message);
        case SUBMIT, PUT_BLOB, GET_BLOB, NEW_JOB_ID, LIST_JOBS, SHUT_DOWN ->
            visit(service.desk()).handle(message);
        case PING -> Mono.empty();
        case NONCE, PROOF, KIND_NOT_SET ->
            Mono.error(new ProtocolException("unexpected message " + message.getKindCase()));
      };
    }

    private Desk.Visit visit(Desk desk) {
      Desk.Visit open = visit;
      if (open == null) {
        open = desk.open(line);
        visit = open;
      }
      return open;
    }

    private Mono<Void> ask(Command.Builder command) {
      return Mono.fromFuture(service.loop().ask(command.build()), true)
          .doOnNext(
              refusal ->
                  line.send(
                      FromMaster.newBuilder()
                          .setReply(Reply.newBuilder().setRefusal(refusal))
                          .build()))
          .then();
    }

    private Mono<Void> post(Command.Builder command) {
      return Mono.create(taken -> service.loop().post(command.build(), line, taken::success));
    }

    private void follow(Follow request) {
      line.stream(
          service
              .events()
              .follow(
                  request,
                  event -> FromMaster.newBuilder().setEvent(event).build(),
                  Mono.just(FromMaster.newBuilder().setCaughtUp(true).build()))
              .onErrorResume(
                  RefusedException.class,
                  refusal -> Mono.just(refusalOf(String.valueOf(refusal.getMessage()))))
              // Later on, it would only mean that this reader was slow, and should ask again.
              .switchOnFirst(
                  (first, all) ->
                      first.getThrowable() instanceof TrimmedException
                          ? Mono.just(
                              refusalOf(
                                  "the events of "
                                      + request.getJob()
                                      + " are no longer kept, and its history file is gone"))
                          : all));
    }

    private static FromMaster refusalOf(String reason) {
      return FromMaster.newBuilder().setReply(Reply.newBuilder().setRefusal(reason)).build();
    }

    void gone() {
      lines.remove(line);
      Optional.ofNullable(visit).ifPresent(Desk.Visit::end);
      if (!worker.isEmpty()) {
        Command detach =
            Command.newBuilder()
                .setDetachWorker(DetachWorker.newBuilder().setWorker(worker))
                .build();
        service.loop().post(detach, line, () -> {});
      }
    }
  }

  @Override
  public void close() {
    server.disposeNow();
    lines.forEach(Line::hangUp);
    threads.close();
  }
}

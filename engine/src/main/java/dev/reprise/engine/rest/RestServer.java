package dev.reprise.engine.rest;

import dev.reprise.engine.Services;
import dev.reprise.engine.WorkerLogs;
import dev.reprise.engine.master.Endpoint;
import dev.reprise.engine.session.Session;
import dev.reprise.engine.wire.IoThreads;
import dev.reprise.engine.wire.Tls;
import dev.reprise.proto.AddressRecord;
import dev.reprise.proto.api.MasterInfo;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.recovery.Rendezvous;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.netty.ChannelBindException;
import reactor.netty.DisposableServer;
import reactor.netty.NettyPipeline;
import reactor.netty.http.server.HttpServer;

/** A master's HTTP port. It is a standby's until it is given a session. */
public final class RestServer implements AutoCloseable {
  private static final Duration IDLE = Duration.ofSeconds(60);
  private static final int READ_THREADS = 16;
  private static final int WRITE_THREADS = 8;

  private final Services services;
  private final Connections connections = new Connections();
  private final Router router;
  private final DisposableServer server;
  private volatile Supplier<Rendezvous.@Nullable Address> leader = () -> null;
  private volatile @Nullable Session session;

  private RestServer(Endpoint endpoint, int port, byte[] secret, Services services)
      throws IOException {
    this.services = services;
    Scheduler timer = Schedulers.newSingle("reprise-rest-timer", true);
    services.onClose(timer::dispose);
    router =
        new Router(
            secret,
            threads("read", READ_THREADS),
            threads("write", WRITE_THREADS),
            timer,
            connections,
            this::outage);
    add(
        Route.view(
            "/master",
            new Operation("getMaster", "Whether this master leads, and where the leader listens.")
                .gives(200, "Also from a standby.", MasterInfo.getDefaultInstance()),
            call -> call.answer(200, describe())));
    server = listen(endpoint, port);
  }

  /** Listens on the endpoint's bind host, with its TLS. A port of zero is any. */
  public static RestServer bind(Endpoint endpoint, int port, byte[] secret) throws IOException {
    Services services = new Services();
    try {
      return new RestServer(endpoint, port, secret, services);
    } catch (IOException | RuntimeException e) {
      services.close();
      throw e;
    }
  }

  private Scheduler threads(String name, int count) {
    return Schedulers.fromExecutorService(services.threads("rest-" + name, count));
  }

  private DisposableServer listen(Endpoint endpoint, int port) throws IOException {
    IoThreads network = services.add(new IoThreads("reprise-rest-io"));
    services.onClose(connections::closeAll);
    HttpServer unbound =
        HttpServer.create()
            .host(endpoint.bindHost())
            .port(port)
            .runOn(network, false)
            .idleTimeout(IDLE)
            .httpRequestDecoder(
                limits ->
                    limits
                        .maxInitialLineLength(MalformedRequests.MAX_LINE_BYTES)
                        .maxHeaderSize(MalformedRequests.MAX_HEADER_BYTES))
            .doOnChannelInit(
                (observer, channel, peer) -> {
                  connections.admit(channel);
                  channel
                      .pipeline()
                      .addAfter(NettyPipeline.HttpCodec, "malformed", new MalformedRequests());
                })
            .handle(router::handle);
    Tls tls = endpoint.tls();
    if (tls != null) {
      SslContext context = tls.forServer();
      unbound = unbound.secure(spec -> spec.sslContext(context));
    }
    try {
      DisposableServer bound = unbound.bindNow();
      services.onClose(bound::disposeNow);
      return bound;
    } catch (ChannelBindException e) {
      BindException failure =
          new BindException(
              "the HTTP port "
                  + port
                  + " cannot be bound on "
                  + endpoint.bindHost()
                  + "; it may be in use, so name another with --port");
      failure.initCause(e);
      throw failure;
    }
  }

  public int port() {
    return server.port();
  }

  /** Says whom a standby names. The supplier may block, and gives null while it knows no leader. */
  public void standBy(Supplier<Rendezvous.@Nullable Address> leader) {
    this.leader = leader;
  }

  /** Gives the read-only view to GETs from these addresses, and no longer to any others. */
  public void allowReadsFrom(Set<InetAddress> proxies) {
    router.allowReadsFrom(proxies);
  }

  /** Gives it also to any GET of a path that begins so, which nobody must be able to guess. */
  public void allowReadsBelow(String secretPath) {
    router.allowReadsBelow(secretPath);
  }

  /** May be called at any time. The route gets the same checks as all others. */
  public void add(Route route) {
    router.routes().add(route);
  }

  /**
   * Begins to answer for the session, which stays the caller's to close.
   *
   * @param storeFolder a local folder for the job store alone, best kept across restarts
   */
  public void serve(Session session, WorkerLogs logs, Path storeFolder) throws IOException {
    new LocalFolder(storeFolder).make();
    services.add(new SessionApi(session, logs, storeFolder)).routes().forEach(this::add);
    add(
        Route.view(
            "/openapi.json",
            new Operation("getDescription", "This description.")
                .gives(200, "In OpenAPI 3.0.", Http.JSON, null),
            call -> call.answer(200, OpenApi.describe(routes()))));
    this.session = session;
  }

  List<Route> routes() {
    return router.routes();
  }

  private MasterInfo describe() {
    Session served = session;
    boolean leads = served != null && !served.master().ended().isDone();
    Rendezvous.Address address = served != null && leads ? served.master().address() : leader.get();
    return address == null
        ? MasterInfo.getDefaultInstance()
        : MasterInfo.newBuilder()
            .setLeading(leads)
            .setEpoch(address.epoch())
            .setLeader(
                AddressRecord.newBuilder()
                    .setHost(address.host())
                    .setPort(address.port())
                    .setWebPort(address.webPort())
                    .setCertificate(address.certificate()))
            .build();
  }

  private String outage() {
    Session served = session;
    if (served != null) {
      return served.master().ended().isDone() ? "this master has stopped" : "";
    }
    Rendezvous.Address address = leader.get();
    return address == null
        ? "this master does not lead yet, and knows no leader"
        : "this master stands by; the leader is " + Http.urlOf(address);
  }

  @Override
  public void close() {
    services.close();
  }
}

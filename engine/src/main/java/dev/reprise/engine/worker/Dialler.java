package dev.reprise.engine.worker;

import dev.reprise.engine.wire.Handshake;
import dev.reprise.engine.wire.Line;
import dev.reprise.engine.wire.Peer;
import dev.reprise.engine.wire.Tls;
import dev.reprise.engine.wire.Wire;
import dev.reprise.proto.FromMaster;
import dev.reprise.recovery.Rendezvous;
import io.netty.channel.ChannelOption;
import io.netty.handler.ssl.SslContext;
import io.netty.resolver.DefaultAddressResolverGroup;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
import reactor.netty.resources.LoopResources;
import reactor.netty.tcp.TcpClient;

/** Keeps a worker or a node on a line to whichever master is the present one. */
public final class Dialler {
  /** Who is on this end of the line. Nothing here may block. */
  public interface Party {
    /** The master has proved itself. */
    void attach(Peer line, Rendezvous.Address address, long epoch);

    void hear(Peer line, FromMaster message);

    /** The line has ended, whether or not it was ever attached. */
    void detach(Peer line);
  }

  private static final Logger LOG = LoggerFactory.getLogger(Dialler.class);
  private static final long MAX_REDIAL_MILLIS = 2_000;
  private static final long CHEAP_LOOK_MILLIS = 50;
  private static final long OVERDUE_NANOS = Wire.BEAT.toNanos() * 3 / 2;

  private final byte[] secret;
  private final MasterLocator locator;
  private final CompletableFuture<Void> prepared;
  private final Party party;
  private final long lookMillis;
  private final TcpClient client =
      TcpClient.newConnection()
          .runOn(LoopResources.create("reprise-worker-io", 1, true), false)
          .resolver(DefaultAddressResolverGroup.INSTANCE)
          .option(ChannelOption.TCP_NODELAY, true)
          .option(
              ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) Wire.BEAT.toMillis() * Wire.SILENT_BEATS);
  private volatile boolean stalled;
  private volatile long lastHeard = System.nanoTime();

  /** The party is attached only once it is prepared. */
  public Dialler(
      byte[] secret, MasterLocator locator, CompletableFuture<Void> prepared, Party party) {
    this.secret = secret;
    this.locator = locator;
    this.prepared = prepared;
    this.party = party;
    lookMillis = locator.isCheap() ? CHEAP_LOOK_MILLIS : Wire.BEAT.toMillis();
  }

  /** Returns when the locator says that there will never be a master again. */
  public void dialWhileMastersMayCome() throws InterruptedException {
    long lastLine = System.nanoTime();
    while (true) {
      try {
        Rendezvous.Address address = locator.find();
        Connection connection = address == null ? null : connect(address);
        if (address != null && connection != null && serve(connection, address)) {
          LOG.info(
              "The line to the master of epoch {} has ended; looking for a master",
              address.epoch());
          lastLine = System.nanoTime();
        }
      } catch (NoSuchFileException e) {
        return;
      } catch (IOException | ExecutionException | RuntimeException e) {
        LOG.debug("No master yet", e);
      }
      // Quick while a restart is likely, and easy on the file system after that.
      long waited = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastLine);
      Thread.sleep(
          Math.min(
              locator.isCheap() ? 2 * CHEAP_LOOK_MILLIS : MAX_REDIAL_MILLIS, 50 + waited / 25));
    }
  }

  /** Null if another master has come while this one's host did not answer. */
  private @Nullable Connection connect(Rendezvous.Address address)
      throws IOException, ExecutionException, InterruptedException {
    CompletableFuture<? extends Connection> connecting =
        secured(address).host(address.host()).port(address.port()).connect().toFuture();
    do {
      try {
        return connecting.get(lookMillis, TimeUnit.MILLISECONDS);
      } catch (TimeoutException e) {
        LOG.trace("Still dialling {}", address.host());
      }
    } while (!locator.isCheap() || !isReplaced(address.epoch()));
    var unused = connecting.thenAccept(Connection::dispose);
    return null;
  }

  private TcpClient secured(Rendezvous.Address address) throws IOException {
    if (address.certificate().isEmpty()) {
      return client;
    }
    SslContext context = Tls.forClient(address.certificate());
    return client.secure(tls -> tls.sslContext(context).handlerConfigurator(handler -> {}));
  }

  /** Returns when the line has ended, and says whether a master was on it. */
  private boolean serve(Connection connection, Rendezvous.Address address)
      throws InterruptedException {
    Handshake.Dialling handshake = new Handshake.Dialling(secret);
    Line<FromMaster> line =
        new Line<>(connection, FromMaster.parser(), handshake, () -> Wire.PING_MASTER);
    Disposable attaching =
        line.trusted()
            .then(Mono.fromFuture(prepared, true))
            .subscribe(null, null, () -> party.attach(line, address, handshake.epoch()));
    line.send(handshake.opening());
    stalled = false;
    CountDownLatch ended = new CountDownLatch(1);
    line.receive(message -> Mono.fromRunnable(() -> hear(line, message)))
        .subscribe(null, null, ended::countDown);
    while (!ended.await(lookMillis, TimeUnit.MILLISECONDS)) {
      if (isSuspect() && isReplaced(Math.max(address.epoch(), handshake.epoch()))) {
        line.hangUp();
      }
    }
    attaching.dispose();
    party.detach(line);
    return handshake.isDone();
  }

  private void hear(Peer line, FromMaster message) {
    stalled = message.getPing().getStalled();
    lastHeard = System.nanoTime();
    party.hear(line, message);
  }

  /** A master that is frozen or cut off can be replaced long before its line counts as silent. */
  private boolean isSuspect() {
    return stalled || (locator.isCheap() && System.nanoTime() - lastHeard > OVERDUE_NANOS);
  }

  private boolean isReplaced(long epoch) {
    try {
      Rendezvous.Address newest = locator.find();
      return newest != null && newest.epoch() > epoch;
    } catch (IOException | RuntimeException e) {
      LOG.debug("Could not look for a newer master", e);
      return false;
    }
  }
}

package dev.reprise.engine.worker;

import dev.reprise.engine.JobFolder;
import dev.reprise.engine.NoRetryException;
import dev.reprise.engine.Services;
import dev.reprise.engine.TaskRunner;
import dev.reprise.engine.wire.Handshake;
import dev.reprise.engine.wire.Line;
import dev.reprise.engine.wire.Tls;
import dev.reprise.engine.wire.Wire;
import dev.reprise.proto.FromMaster;
import dev.reprise.proto.Launch;
import dev.reprise.proto.LiveJobs;
import dev.reprise.recovery.Rendezvous;
import dev.reprise.state.Events;
import io.netty.channel.ChannelOption;
import io.netty.handler.ssl.SslContext;
import io.netty.resolver.DefaultAddressResolverGroup;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
import reactor.netty.resources.LoopResources;
import reactor.netty.tcp.TcpClient;

/** A worker as a JVM of its own: threads for its attempts, a clock, and a line to the master. */
public final class WorkerProcess implements WorkerCore.Host {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerProcess.class);
  private static final long MAX_REDIAL_MILLIS = 2_000;

  private final Map<String, TaskRunner> runners = new HashMap<>();
  private final AtomicBoolean exiting = new AtomicBoolean();
  // Kept, since an attempt may have a stream of its own in its place.
  private final PrintStream err = System.err;

  private final WorkerFiles files;

  private WorkerProcess(Path nodeFolder, byte[] secret) {
    ServiceLoader.load(TaskRunner.class).forEach(runner -> runners.put(runner.name(), runner));
    files = new WorkerFiles(nodeFolder, secret, runners.values(), new Services().thread("sweeper"));
  }

  /**
   * Works until the process is ended.
   *
   * @param patience how long to go on without a master
   * @param nodeFolder shared by all workers of the master on this node
   */
  public static void run(
      Identity identity, byte[] secret, MasterLocator locator, Duration patience, Path nodeFolder)
      throws InterruptedException {
    WorkerProcess process = new WorkerProcess(nodeFolder, secret);
    WorkerCore core = new WorkerCore(identity, patience, process);
    CompletableFuture<Void> prepared =
        CompletableFuture.runAsync(
            process::prepare, task -> Services.daemon("prepare", task).start());
    long beat = Wire.BEAT.toMillis();
    var unused =
        new Services()
            .thread("beat")
            .scheduleWithFixedDelay(() -> process.beat(core), beat, beat, TimeUnit.MILLISECONDS);
    process.dialForEver(core, secret, locator, prepared);
  }

  private void prepare() {
    for (TaskRunner runner : runners.values()) {
      try {
        runner.prepare();
      } catch (Exception | LinkageError e) {
        exit(1, "it cannot run " + runner.name() + ": " + stackTrace(e), true);
      }
    }
  }

  /** An attempt that fills the heap must not be able to stop the watch over its lease. */
  private void beat(WorkerCore core) {
    try {
      core.beat();
    } catch (RuntimeException | Error e) {
      exit(1, "its heartbeat failed: " + e, true);
    }
  }

  private void dialForEver(
      WorkerCore core, byte[] secret, MasterLocator locator, CompletableFuture<Void> prepared)
      throws InterruptedException {
    TcpClient client =
        TcpClient.newConnection()
            .runOn(LoopResources.create("reprise-worker-io", 1, true), false)
            .resolver(DefaultAddressResolverGroup.INSTANCE)
            .option(ChannelOption.TCP_NODELAY, true)
            .option(
                ChannelOption.CONNECT_TIMEOUT_MILLIS,
                (int) Wire.BEAT.toMillis() * Wire.SILENT_BEATS);
    long lastLine = System.nanoTime();
    while (true) {
      try {
        Rendezvous.Address address = locator.find();
        if (address != null) {
          Connection connection =
              secured(client, address).host(address.host()).port(address.port()).connectNow();
          files.masterIsAt(address);
          if (serve(connection, core, secret, locator, prepared)) {
            LOG.info(
                "The line to the master of epoch {} has ended; looking for a master",
                address.epoch());
            lastLine = System.nanoTime();
          }
        }
      } catch (NoSuchFileException e) {
        exit(0, "its job is gone", true);
      } catch (IOException | RuntimeException e) {
        LOG.debug("No master yet", e);
      }
      // Quick while a restart is likely, and easy on the file system after that.
      long waited = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastLine);
      Thread.sleep(Math.min(MAX_REDIAL_MILLIS, 50 + waited / 25));
    }
  }

  private static TcpClient secured(TcpClient client, Rendezvous.Address address)
      throws IOException {
    if (address.certificate().isEmpty()) {
      return client;
    }
    SslContext context = Tls.forClient(address.certificate());
    return client.secure(tls -> tls.sslContext(context).handlerConfigurator(handler -> {}));
  }

  /** Returns when the line has ended, and says whether a master was on it. */
  private static boolean serve(
      Connection connection,
      WorkerCore core,
      byte[] secret,
      MasterLocator locator,
      CompletableFuture<Void> prepared)
      throws InterruptedException {
    Handshake.Dialling handshake = new Handshake.Dialling(secret);
    Line<FromMaster> line =
        new Line<>(connection, FromMaster.parser(), handshake, () -> Wire.PING_MASTER);
    // Attaching only when prepared leaves the work to workers that can start it now.
    Disposable attaching =
        line.trusted()
            .then(Mono.fromFuture(prepared, true))
            .subscribe(null, null, () -> core.attach(line, handshake.epoch()));
    line.send(handshake.opening());
    AtomicBoolean stalled = new AtomicBoolean();
    CountDownLatch ended = new CountDownLatch(1);
    line.receive(
            message ->
                Mono.fromRunnable(
                    () -> {
                      stalled.set(message.getPing().getStalled());
                      core.obey(line, message.getOrders());
                    }))
        .subscribe(null, null, ended::countDown);
    while (!ended.await(Wire.BEAT.toMillis(), TimeUnit.MILLISECONDS)) {
      if (stalled.get() && isReplaced(handshake.epoch(), locator)) {
        line.hangUp();
      }
    }
    attaching.dispose();
    core.detach(line);
    return handshake.isDone();
  }

  private static boolean isReplaced(long epoch, MasterLocator locator) {
    try {
      Rendezvous.Address newest = locator.find();
      return newest != null && newest.epoch() > epoch;
    } catch (IOException | RuntimeException e) {
      LOG.debug("Could not look for a newer master", e);
      return false;
    }
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public void run(HeldAttempt attempt) {
    Thread thread =
        new Thread(() -> runToEnd(attempt), Events.describe(attempt.launch().getAttempt()));
    // User code expects the threads that it starts to be like those that a main thread starts.
    thread.setDaemon(false);
    thread.start();
  }

  @Override
  public JobFolder folderOf(Launch launch) {
    return files.folderOf(launch);
  }

  @Override
  public void sweep(LiveJobs live) {
    files.hear(live);
  }

  private void runToEnd(HeldAttempt attempt) {
    TaskRunner runner = runners.get(attempt.launch().getRunner());
    try {
      if (runner == null) {
        throw new NoRetryException(
            "the worker has no runner named '" + attempt.launch().getRunner() + "'");
      }
      attempt.succeed(runner.run(attempt));
    } catch (Throwable e) {
      LOG.warn("The attempt failed", e);
      attempt.retireWorker("an attempt failed");
      boolean isFinal = e instanceof NoRetryException;
      attempt.fail(isFinal ? String.valueOf(e.getMessage()) : stackTrace(e), isFinal);
    }
  }

  @Override
  public void exit(int status, String reason, boolean atOnce) {
    try {
      if (status != 0) {
        // The provider quotes the end of this stream in the reason for the exit.
        err.println("The worker exits because " + reason);
      }
      ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    } finally {
      if (atOnce) {
        Runtime.getRuntime().halt(status);
      } else if (exiting.compareAndSet(false, true)) {
        Services.daemon("exit", () -> System.exit(status)).start();
      }
    }
  }

  public static String stackTrace(Throwable error) {
    StringWriter text = new StringWriter();
    error.printStackTrace(new PrintWriter(text));
    return text.toString().stripTrailing();
  }
}

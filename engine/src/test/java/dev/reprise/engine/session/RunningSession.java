package dev.reprise.engine.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.reprise.decide.Policy;
import dev.reprise.engine.Services;
import dev.reprise.engine.blob.Blobs;
import dev.reprise.engine.client.JobReplica;
import dev.reprise.engine.client.MasterCall;
import dev.reprise.engine.client.SessionAccess;
import dev.reprise.engine.client.SessionClient;
import dev.reprise.engine.command.CommandRunner;
import dev.reprise.engine.local.StateFolder;
import dev.reprise.engine.master.CountingRunner;
import dev.reprise.engine.master.Endpoint;
import dev.reprise.engine.master.Master;
import dev.reprise.engine.master.OutlivingWorkers;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.ProgramCall;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.StartMaster;
import dev.reprise.recovery.Folder;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.recovery.Rendezvous;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;

/** A session with real sockets and two worker processes, which outlive each of its masters. */
final class RunningSession implements SessionAccess, AutoCloseable {
  final StateFolder state;
  final LocalFolder blobs;
  final LocalFolder histories;
  final SessionClient client = new SessionClient(this);
  final AtomicInteger blobReads = new AtomicInteger();
  int minWorkers;
  int retainedJobs = 1_000;
  Duration idleTimeout = Duration.ZERO;
  Duration unusedBlobTime = Duration.ofMinutes(1);
  Session session;

  private final Path folder;
  private final Path store;
  private final Services services = new Services();

  RunningSession(Path folder, Path store) throws IOException {
    this.folder = folder;
    this.store = store;
    state = new StateFolder(folder.resolve("state"));
    blobs = new LocalFolder(folder.resolve("blobs"));
    histories = new LocalFolder(folder.resolve("histories"));
    services.add(state.claim());
    services.add(client);
  }

  /** Starts a master, after stopping the last one as a crash would. */
  Session start() throws IOException {
    if (session != null) {
      session.close();
    }
    session =
        Session.start(
            new Master.Site(
                state.journal(),
                store,
                Endpoint.loopback(),
                StartMaster.getDefaultInstance(),
                name -> new LocalFolder(Path.of(name))),
            new Session.Storage(countingReads(blobs), folder.resolve("scratch"), unusedBlobTime),
            Policy.DEFAULT,
            new SessionSetting(
                PoolSpec.newBuilder().setName(SessionSetting.DEFAULT_POOL).build(),
                minWorkers,
                2,
                Duration.ofMinutes(1),
                idleTimeout,
                retainedJobs,
                "owner",
                histories.path().toString(),
                true,
                List.of()),
            new OutlivingWorkers(state, 2, services));
    return services.add(session);
  }

  private Folder countingReads(Folder real) {
    return (Folder)
        Proxy.newProxyInstance(
            Folder.class.getClassLoader(),
            new Class<?>[] {Folder.class},
            (proxy, method, arguments) -> {
              blobReads.addAndGet(method.getName().equals("read") ? 1 : 0);
              try {
                return method.invoke(real, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  /** Its tasks do nothing. */
  static JobSpec.Builder quickJob(String id, int tasks) {
    return JobSpec.newBuilder().setId(id).addStages(stage(tasks).setRunner(CountingRunner.NAME));
  }

  /** Each task notes its start, waits until {@link #open} names its job, then runs the line. */
  JobSpec.Builder gatedJob(String id, int tasks, String line) {
    String script =
        "echo $REPRISE_JOB/$REPRISE_TASK >> starts;"
            + " until [ -e open-$REPRISE_JOB ]; do sleep 0.02; done; "
            + line;
    ProgramCall call =
        ProgramCall.newBuilder()
            .setIsShell(true)
            .setDirectory(folder.toString())
            .addAllArguments(List.of("/bin/sh", "-c", script))
            .build();
    return JobSpec.newBuilder()
        .setId(id)
        .addStages(stage(tasks).setRunner(CommandRunner.NAME).setPayload(call.toByteString()));
  }

  private static StageSpec.Builder stage(int tasks) {
    return StageSpec.newBuilder().setName("work").setTasks(tasks).setMaxAttempts(1);
  }

  void open(String job) throws IOException {
    Files.createFile(folder.resolve("open-" + job));
  }

  /** A line for each attempt of a gated job that has begun. */
  List<String> starts() throws IOException {
    Path file = folder.resolve("starts");
    return Files.exists(file) ? Files.readAllLines(file) : List.of();
  }

  /** Follows the job over a line until it has ended. */
  JobReplica outcome(String job) throws IOException {
    JobReplica replica = new JobReplica(job, line -> {});
    try (MasterCall call = new MasterCall(find(), secret())) {
      call.follow(replica, true);
    }
    return replica;
  }

  static Blobs.Source blob(String content) {
    return () -> new ByteArrayInputStream(content.getBytes(UTF_8));
  }

  static void until(String what, Callable<Boolean> condition) {
    await(what).atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(20)).until(condition);
  }

  @Override
  public String name() {
    return "the session";
  }

  @Override
  public Rendezvous.Address find() throws IOException {
    return Rendezvous.find(state.journal());
  }

  @Override
  public byte[] secret() throws IOException {
    return Rendezvous.readSecret(state.journal());
  }

  @Override
  public void close() {
    services.close();
  }
}

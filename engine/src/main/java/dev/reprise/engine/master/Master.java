package dev.reprise.engine.master;

import static java.util.Objects.requireNonNull;

import dev.reprise.decide.Policy;
import dev.reprise.engine.RefusedException;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.engine.Services;
import dev.reprise.engine.wire.Wire;
import dev.reprise.proto.Command;
import dev.reprise.proto.Event;
import dev.reprise.proto.Follow;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobSummary;
import dev.reprise.proto.KillJob;
import dev.reprise.proto.StartMaster;
import dev.reprise.proto.StopAttempt;
import dev.reprise.recovery.Folder;
import dev.reprise.recovery.Journal;
import dev.reprise.recovery.JournalTail;
import dev.reprise.recovery.Rendezvous;
import dev.reprise.state.Job;
import dev.reprise.state.State;
import dev.reprise.state.Summaries;
import dev.reprise.state.Worker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A running master: the loop with its journal, port, store, clock and workers. */
public final class Master implements AutoCloseable {
  /** Opens the folder that a job names for its history. */
  public interface Folders {
    Folder open(String location) throws IOException;
  }

  /**
   * Where a master lives.
   *
   * @param journal an existing folder, which may hold an earlier master's journal
   * @param store a local folder that the master may wipe
   * @param storeDelay after which the store is opened and filled, if the master still lives
   * @param whereabouts what its first event says of it
   */
  public record Site(
      Folder journal,
      Path store,
      Duration storeDelay,
      Endpoint endpoint,
      StartMaster whereabouts,
      Folders histories) {
    public Site(
        Folder journal, Path store, Endpoint endpoint, StartMaster whereabouts, Folders histories) {
      this(journal, store, Duration.ZERO, endpoint, whereabouts, histories);
    }
  }

  /** A master that does not lead yet: its port is being bound, and it can follow the journal. */
  public static final class Standby implements AutoCloseable {
    private final Services services = new Services();
    private final Site site;
    private final JournalTail tail;
    private final Future<Optional<MasterServer>> binding;

    public Standby(Site site) {
      this.site = site;
      tail = new JournalTail(site.journal());
      binding =
          Services.inBackground(
              "bind",
              () ->
                  site.endpoint().ports().iterator().hasNext()
                      ? Optional.of(new MasterServer(site.endpoint()))
                      : Optional.empty());
      services.onClose(() -> Services.await(binding).ifPresent(server -> server.close()));
    }

    /** Returns when the port is bound. */
    public void awaitPort() throws IOException {
      Services.await(binding);
    }

    /** Replays what the leader has written since the last call, and returns its position. */
    public long catchUp() throws IOException {
      return tail.catchUp().position();
    }

    /** Closes the master too, if it has become one. */
    @Override
    public void close() {
      services.close();
    }
  }

  private final Services services;
  private final Site site;
  private final Rendezvous.Address address;
  private final MasterLoop loop;
  private final EventFeed feed;
  private final JobEvents jobEvents;
  private final List<String> recoveredJobs;

  private Master(
      Services services,
      Site site,
      Rendezvous.Address address,
      JobEvents jobEvents,
      List<String> recoveredJobs) {
    this.services = services;
    this.site = site;
    this.address = address;
    this.loop = jobEvents.loop();
    this.feed = jobEvents.feed();
    this.jobEvents = jobEvents;
    this.recoveredJobs = recoveredJobs;
  }

  /** A master that takes its jobs from this process alone. */
  public static Master start(Site site, Policy policy, ResourceProvider resources)
      throws IOException {
    return start(site, policy, resources, Desk.NONE);
  }

  /** Recovers or initialises, and starts the services in order. Closing it closes the provider. */
  public static Master start(Site site, Policy policy, ResourceProvider resources, Desk desk)
      throws IOException {
    return start(new Standby(site), policy, resources, desk);
  }

  /** Likewise from a standby, which is used up. */
  public static Master start(Standby standby, Policy policy, ResourceProvider resources, Desk desk)
      throws IOException {
    try {
      return lead(standby, policy, resources, desk);
    } catch (IOException | RuntimeException e) {
      standby.close();
      throw e;
    }
  }

  private static Master lead(Standby standby, Policy policy, ResourceProvider resources, Desk desk)
      throws IOException {
    Services services = standby.services;
    Site site = standby.site;
    byte[] secret = Rendezvous.ensureSecret(site.journal());
    Journal.Recovered recovered = Journal.takeOver(standby.tail, UUID.randomUUID().toString());
    Journal journal = services.add(recovered.journal());
    State state = recovered.state();
    List<String> jobs = state.activeJobs().stream().map(Job::id).toList();
    List<String> workers = state.workers().all().stream().map(Worker::id).toList();
    EventFeed feed = services.add(new EventFeed(recovered, site.store(), site.storeDelay()));

    services.add(resources);
    Wiring wiring =
        new Wiring(
            resources,
            feed,
            new Archiver(feed, new Prologues(), site.histories()),
            services.thread("archiver"));
    Executor speculator = services.thread("speculator");
    Executor writer = services.thread("journal");
    ScheduledExecutorService decider = services.thread("decider");
    boolean isSession = policy.sharing() != null;
    MasterLoop.Setting setting =
        new MasterLoop.Setting(
            policy,
            isSession
                ? MasterLoop.Setting.SESSION_SNAPSHOT_INTERVAL
                : MasterLoop.Setting.DEFAULT_SNAPSHOT_INTERVAL,
            isSession,
            clockFrom(state.time()),
            decider,
            writer,
            speculator);
    MasterLoop loop = new MasterLoop(recovered, site.whereabouts(), setting, wiring);
    wiring.answerTo(loop);

    Optional<MasterServer> server = Services.await(standby.binding);
    JobEvents jobEvents = new JobEvents(loop, feed, site.histories(), feed.readers());
    server.ifPresent(port -> port.open(secret, journal.epoch(), loop, jobEvents, desk, resources));
    Rendezvous.Address address =
        site.endpoint().address(journal.epoch(), server.map(port -> port.port()).orElse(0));
    resources.start(
        new ResourceProvider.Context(
            address, workers, loop::post, (command, line) -> loop.post(command, line, () -> {})));
    loop.start();
    CompletableFuture<Void> fed = loop.ended().whenComplete((none, failure) -> feed.end(failure));
    services.onClose(
        () -> {
          loop.stop();
          fed.exceptionally(failure -> null).get(30, TimeUnit.SECONDS);
        });
    Rendezvous.announce(site.journal(), address);
    long beat = Wire.BEAT.toMillis();
    Future<?> ticks = decider.scheduleWithFixedDelay(loop::tick, beat, beat, TimeUnit.MILLISECONDS);
    services.onClose(() -> ticks.cancel(false));
    return new Master(services, site, address, jobEvents, jobs);
  }

  /** Wall-clock time that no adjustment of the system's clock can move, since leases rest on it. */
  private static LongSupplier clockFrom(long earliest) {
    long startMillis = Math.max(earliest, System.currentTimeMillis());
    long startNanos = System.nanoTime();
    return () -> startMillis + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
  }

  public Site site() {
    return site;
  }

  public Rendezvous.Address address() {
    return address;
  }

  /** Completes when the master has been closed, and fails when it has lost its journal. */
  public CompletableFuture<Void> ended() {
    return loop.ended();
  }

  /** Whether no later master has announced itself. */
  public boolean isNewest() throws IOException {
    return address.equals(Rendezvous.find(site.journal()));
  }

  /** Yields the reason for a refusal, or the empty string, once the answer is durable. */
  public CompletableFuture<String> ask(Command.Builder command) {
    return loop.ask(command.build());
  }

  /** The jobs that an earlier master left unfinished or unarchived. */
  public List<String> recoveredJobs() {
    return recoveredJobs;
  }

  /**
   * Returns when the job is durably accepted. A repeated submission is the same job.
   *
   * @throws IOException if it is refused, or the master has stopped
   */
  public void submit(JobSpec job) throws IOException {
    String refusal = Services.await(ask(Command.newBuilder().setSubmitJob(job)));
    if (!refusal.isEmpty()) {
      throw new RefusedException(job.getId() + " was refused: " + refusal);
    }
  }

  /** Returns when the kill is durable, with the empty string; or with why it is too late. */
  public String kill(KillJob request) throws IOException {
    return Services.await(ask(Command.newBuilder().setKillJob(request)));
  }

  /** Likewise for one attempt. */
  public String stop(StopAttempt request) throws IOException {
    return Services.await(ask(Command.newBuilder().setStopAttempt(request)));
  }

  /** Every event after the position, until the master stops. */
  public Flux<Event> eventsAfter(long position) {
    return feed.after(position);
  }

  /**
   * A job's events after the position, up to its archiving. Fails if the master loses its journal.
   */
  public Flux<Event> events(String job, long after) {
    return jobEvents.follow(
        Follow.newBuilder().setJob(job).setAfter(after).setMustExist(true).build(),
        event -> event,
        Mono.empty());
  }

  /**
   * An archived job's events, with those of its masters and workers if its own history has been
   * written.
   */
  public Flux<Event> history(String job) {
    return jobEvents.history(job);
  }

  /** Reads the state on the deciding thread, so the reader must be quick and keep none of it. */
  public <T> CompletableFuture<T> inspect(Function<State, T> reader) {
    return loop.inspect(reader);
  }

  /** Completes when a known job has ended and its history is written. Fails if the master does. */
  public Mono<JobSummary> outcome(String job) {
    return Mono.fromFuture(
            () ->
                inspect(
                    state -> requireNonNull(state.job(job)).isArchived() ? 0 : state.position()))
        .flatMapMany(position -> position == 0 ? Flux.empty() : feed.ofJob(job, position))
        .then(
            Mono.fromFuture(() -> inspect(state -> Summaries.of(requireNonNull(state.job(job))))));
  }

  /** Stops deciding and ends the services in reverse. The journal stays, for the next master. */
  @Override
  public void close() {
    services.close();
  }
}

package dev.reprise.engine.session;

import dev.reprise.decide.Policy;
import dev.reprise.decide.Sharing;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.engine.Services;
import dev.reprise.engine.blob.BlobStore;
import dev.reprise.engine.master.Desk;
import dev.reprise.engine.master.Master;
import dev.reprise.engine.wire.Line;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.ToMaster;
import dev.reprise.recovery.Folder;
import dev.reprise.state.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * A master that takes jobs until it is told to stop. YARN and standalone sessions differ only in
 * the site and the provider that they start it with.
 */
public final class Session implements AutoCloseable {
  private static final Duration ROUND = Duration.ofMillis(500);
  private static final int REQUEST_THREADS = 16;
  private static final int EPILOGUE_THREADS = 4;

  /**
   * Where a session keeps what is not in its journal.
   *
   * @param blobs as durable as the journal
   * @param scratch a local folder that the session may wipe
   * @param unusedBlobTime how long a blob that no job holds is kept, for the next that names it
   */
  public record Storage(Folder blobs, Path scratch, Duration unusedBlobTime) {
    public Storage(Folder blobs, Path scratch) {
      this(blobs, scratch, Duration.ofMinutes(1));
    }
  }

  private final Services services;
  private final SessionSetting setting;
  private final Master master;
  private final BlobStore blobs;
  private final Dispatcher dispatcher;
  private final Housekeeper housekeeper;
  private final ScheduledExecutorService keeper;

  private Session(Master master, Storage storage, SessionSetting setting, Services services)
      throws IOException {
    this.services = services;
    this.setting = setting;
    this.master = master;
    blobs = new BlobStore(storage.blobs());
    Workbench workbench = new Workbench(storage.scratch(), blobs);
    record Found(long position, List<JobSpec> jobs) {}
    Found found =
        Services.await(
            master.inspect(
                state ->
                    new Found(
                        state.position(),
                        state.jobs().stream()
                            .filter(job -> !job.isReleased())
                            .map(Job::spec)
                            .toList())));
    dispatcher = new Dispatcher(master, setting, blobs, workbench, found.jobs());
    housekeeper =
        new Housekeeper(
            master,
            setting,
            dispatcher,
            blobs,
            storage.unusedBlobTime(),
            workbench,
            services.threads("epilogue", EPILOGUE_THREADS));
    keeper = services.thread("housekeeper");
    var unused =
        keeper.scheduleWithFixedDelay(
            housekeeper::round, 0, ROUND.toMillis(), TimeUnit.MILLISECONDS);
    if (!setting.kinds().isEmpty()) {
      // A kind's clean-up is costly, and best done before the client's next job. Rounds go on
      // without this.
      Disposable prompts =
          master
              .eventsAfter(found.position())
              .filter(Event::hasJobArchived)
              .onErrorComplete()
              .subscribe(archived -> keeper.execute(housekeeper::round));
      services.onClose(prompts::dispose);
    }
  }

  /** Recovers or initialises the session. Closing it closes the provider. */
  public static Session start(
      Master.Site site,
      Storage storage,
      Policy policy,
      SessionSetting setting,
      ResourceProvider resources)
      throws IOException {
    return start(new Master.Standby(site), storage, policy, setting, resources);
  }

  /** Likewise from a standby, which is used up. */
  public static Session start(
      Master.Standby standby,
      Storage storage,
      Policy policy,
      SessionSetting setting,
      ResourceProvider resources)
      throws IOException {
    Services services = new Services();
    CompletableFuture<Session> started = new CompletableFuture<>();
    try {
      Scheduler requests =
          Schedulers.fromExecutorService(services.threads("request", REQUEST_THREADS));
      Sharing sharing =
          new Sharing(
              setting.defaultPool(),
              setting.minWorkers(),
              setting.maxWorkers(),
              setting.maxWorkers());
      Master master =
          services.add(
              Master.start(
                  standby,
                  policy.withSharing(sharing, setting.workerIdle().toMillis()),
                  resources,
                  line -> visitWhen(started, line, requests)));
      Session session = new Session(master, storage, setting, services);
      started.complete(session);
      return session;
    } catch (IOException | RuntimeException e) {
      started.completeExceptionally(e);
      services.close();
      throw e;
    }
  }

  /** The master's port opens a moment before the session is ready. */
  private static Desk.Visit visitWhen(
      CompletableFuture<Session> started, Line<ToMaster> line, Scheduler requests) {
    CompletableFuture<SessionVisit> visit =
        started.thenApply(session -> new SessionVisit(session, line, requests));
    return new Desk.Visit() {
      @Override
      public Mono<Void> handle(ToMaster message) {
        return Mono.fromFuture(visit, true).flatMap(ready -> ready.handle(message));
      }

      @Override
      public void end() {
        var unused = visit.thenAccept(SessionVisit::end);
      }
    };
  }

  public SessionSetting setting() {
    return setting;
  }

  public Master master() {
    return master;
  }

  public Dispatcher dispatcher() {
    return dispatcher;
  }

  public BlobStore blobs() {
    return blobs;
  }

  /** Takes no more jobs, and kills those that it has. Returns at once. */
  public void shutDown(String reason) {
    dispatcher.close(reason.isEmpty() ? "it was told to" : reason);
    keeper.execute(housekeeper::round);
  }

  /**
   * Yields the reason once the session has been shut down or has timed out, and its last job is
   * cleaned up. Fails if the master loses its journal.
   */
  public CompletableFuture<String> ended() {
    return housekeeper
        .ended()
        .applyToEither(
            master.ended().thenApply(none -> "its master has stopped"), reason -> reason);
  }

  /** Stops as a crash would: unfinished jobs stay in the journal, for the next master. */
  @Override
  public void close() {
    services.close();
  }
}

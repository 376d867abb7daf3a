package dev.reprise.engine.rest;

import dev.reprise.engine.Services;
import dev.reprise.engine.WorkerLogs;
import dev.reprise.engine.master.Master;
import dev.reprise.engine.metrics.SessionMetrics;
import dev.reprise.engine.session.Session;
import dev.reprise.proto.Event;
import dev.reprise.recovery.TrimmedException;
import dev.reprise.state.Job;
import dev.reprise.state.State;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;

/** Wires a session's routes to the services behind them, and those to its events. */
final class SessionApi implements AutoCloseable {
  private record Start(long position, Map<String, Long> unfinishedJobs) {
    static Start of(State state) {
      return new Start(
          state.position(),
          state.activeJobs().stream()
              .filter(job -> !job.isFinished())
              .collect(Collectors.toMap(Job::id, Job::submitTime)));
    }
  }

  private final Services services = new Services();
  private final Disposable.Swap subscription = Disposables.swap();
  private final Master master;
  private final JobDetails details;
  private final LogRoutes logs;
  private final ExecutorService chores;
  private final List<Route> routes;

  /** Returns at once. What is slow to start does so on another thread, and then catches up. */
  SessionApi(Session session, WorkerLogs workerLogs, Path storeFolder) {
    master = session.master();
    details = services.add(new JobDetails(master, storeFolder));
    JobRoutes jobs = new JobRoutes(master, details);
    logs = new LogRoutes(master, jobs, workerLogs);
    CompletableFuture<Start> start = master.inspect(Start::of);
    chores = services.threads("rest-chores", 1);
    Future<SessionMetrics> metrics = chores.submit(() -> subscribe(Services.await(start)));
    chores.execute(details::sweep);
    routes =
        Stream.of(
                new SessionRoutes(session, metrics).routes(),
                jobs.routes(),
                logs.routes(),
                new EventRoutes(master).routes(),
                new BlobRoutes(session.blobs()).routes(),
                new ControlRoutes(session).routes())
            .flatMap(List::stream)
            .toList();
  }

  List<Route> routes() {
    return routes;
  }

  private SessionMetrics subscribe(Start start) {
    SessionMetrics metrics = services.add(new SessionMetrics(start.unfinishedJobs()));
    subscription.update(
        eventsAfter(start.position())
            .subscribe(
                event -> {
                  metrics.accept(event);
                  logs.accept(event);
                  if (event.hasJobForgotten()) {
                    chores.execute(() -> details.forget(event.getJobForgotten().getJob()));
                  }
                },
                failure -> {
                  if (!master.ended().isDone()) {
                    LoggerFactory.getLogger(SessionApi.class)
                        .warn("Metrics and the job store no longer hear of events", failure);
                  }
                }));
    return metrics;
  }

  private Flux<Event> eventsAfter(long position) {
    return master
        .eventsAfter(position)
        .onErrorResume(TrimmedException.class, trimmed -> eventsAfter(trimmed.base()));
  }

  @Override
  public void close() {
    subscription.dispose();
    services.close();
  }
}

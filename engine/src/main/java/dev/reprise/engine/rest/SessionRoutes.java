package dev.reprise.engine.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.engine.Services;
import dev.reprise.engine.metrics.Census;
import dev.reprise.engine.metrics.SessionMetrics;
import dev.reprise.engine.session.Session;
import dev.reprise.proto.api.Overview;
import dev.reprise.proto.api.WorkerInfo;
import dev.reprise.proto.api.WorkerPage;
import dev.reprise.state.Attempt;
import dev.reprise.state.State;
import dev.reprise.state.Worker;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Future;
import reactor.core.publisher.Mono;

/** Questions about the session as a whole. */
record SessionRoutes(Session session, Future<SessionMetrics> metrics) {
  List<Route> routes() {
    return List.of(
        Route.view(
            "/overview",
            new Operation("getOverview", "The session in a few figures.")
                .gives(200, "As of its last event.", Overview.getDefaultInstance()),
            this::overview),
        Route.view(
            "/workers",
            Paging.operation("listWorkers", "The present workers.")
                .gives(200, "By id.", WorkerPage.getDefaultInstance()),
            this::workers),
        Route.view(
            "/metrics",
            new Operation("getMetrics", "Metrics. They are also at /metrics.")
                .gives(200, "In Prometheus's text format.", "text/plain", null),
            this::scrape),
        new Route("GET", "/metrics", Route.Audience.VIEWERS, null, this::scrape));
  }

  private Census census() throws IOException {
    return Services.await(session.master().inspect(Census::of));
  }

  private Mono<Void> overview(Call call) throws IOException {
    return call.answer(
        200,
        census()
            .toOverview()
            .setUser(session.setting().user())
            .setEpoch(session.master().address().epoch())
            .setMinWorkers(session.setting().minWorkers())
            .setMaxWorkers(session.setting().maxWorkers())
            .build());
  }

  private Mono<Void> scrape(Call call) throws IOException {
    String text = Services.await(metrics).scrape(census());
    return call.answer(200, SessionMetrics.MEDIA_TYPE, text.getBytes(UTF_8));
  }

  private Mono<Void> workers(Call call) throws IOException {
    String after = call.text("after");
    int limit = Paging.limit(call);
    return call.answer(
        200, Services.await(session.master().inspect(state -> page(state, after, limit))));
  }

  private static WorkerPage page(State state, String after, int limit) {
    List<Worker> later =
        state.workers().all().stream()
            .filter(worker -> worker.id().compareTo(after) > 0)
            .sorted(Comparator.comparing(Worker::id))
            .toList();
    WorkerPage.Builder page = WorkerPage.newBuilder();
    for (Worker worker : later.subList(0, Math.min(limit, later.size()))) {
      page.addWorkers(
          WorkerInfo.newBuilder()
              .setId(worker.id())
              .setNode(worker.node())
              .setPool(worker.pool())
              .setState(Census.stateOf(worker))
              .addAllAttempts(worker.attempts().stream().map(Attempt::id).toList()));
    }
    return page.setNext(later.size() > limit ? later.get(limit - 1).id() : "").build();
  }
}

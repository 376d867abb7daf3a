package dev.reprise.engine.rest;

import static dev.reprise.engine.WorkerLogs.FILES;
import static java.util.Objects.requireNonNull;

import dev.reprise.engine.Services;
import dev.reprise.engine.WorkerLogs;
import dev.reprise.engine.master.Master;
import dev.reprise.proto.Event;
import dev.reprise.proto.api.AttemptInfo;
import dev.reprise.proto.api.LogFile;
import dev.reprise.proto.api.Logs;
import dev.reprise.state.Worker;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import reactor.core.publisher.Mono;

/** The ends of attempts' and workers' logs. No caller can name a node, or a file of its own. */
final class LogRoutes {
  static final int MAX_BYTES = 1 << 20;

  private static final int DEFAULT_BYTES = 64 << 10;
  private static final int REMEMBERED_WORKERS = 1_000;

  private final Master master;
  private final JobRoutes jobs;
  private final WorkerLogs logs;

  /** The state forgets a worker just when its log becomes of interest. */
  private final Map<String, String> recentNodes = new LinkedHashMap<>();

  LogRoutes(Master master, JobRoutes jobs, WorkerLogs logs) {
    this.master = master;
    this.jobs = jobs;
    this.logs = logs;
  }

  List<Route> routes() {
    return List.of(
        Route.owned(
            "GET",
            "/jobs/{job}/attempts/{attempt}/logs",
            operation("getAttemptLogs", "What an attempt has logged."),
            this::ofAttempt),
        Route.owned(
            "GET",
            "/jobs/{job}/attempts/{attempt}/worker-logs",
            operation("getAttemptWorkerLogs", "What an attempt's worker has logged itself."),
            call -> answer(call, placeOf(jobs.attempt(call)), "")),
        Route.owned(
            "GET",
            "/workers/{worker}/logs",
            operation("getWorkerLogs", "What a present or recent worker has logged itself."),
            this::ofWorker));
  }

  private static Operation operation(String id, String summary) {
    return new Operation(id, summary)
        .text("file", "Only one of " + String.join(", ", FILES) + ".")
        .number("bytes", "Of each file, up to " + MAX_BYTES + ". Default: " + DEFAULT_BYTES + ".")
        .gives(200, "The end of each file.", Logs.getDefaultInstance());
  }

  void accept(Event event) {
    if (event.hasWorkerLaunched()) {
      remember(event.getWorkerLaunched().getWorker(), event.getWorkerLaunched().getNode());
    } else if (event.hasWorkerAttached()) {
      remember(event.getWorkerAttached().getWorker(), event.getWorkerAttached().getNode());
    }
  }

  private synchronized void remember(String worker, String node) {
    recentNodes.put(worker, node);
    if (recentNodes.size() > REMEMBERED_WORKERS) {
      recentNodes.remove(recentNodes.keySet().iterator().next());
    }
  }

  private synchronized Optional<String> recall(String worker) {
    return Optional.ofNullable(recentNodes.get(worker));
  }

  private Mono<Void> ofWorker(Call call) throws IOException {
    String worker = call.variable("worker");
    String node =
        Services.await(
                master.inspect(
                    state -> Optional.ofNullable(state.workers().get(worker)).map(Worker::node)))
            .or(() -> recall(worker))
            .orElseThrow(() -> new ProblemException(404, "the session knows no worker " + worker));
    return answer(call, Logs.newBuilder().setWorker(worker).setNode(node), "");
  }

  private Mono<Void> ofAttempt(Call call) throws IOException {
    AttemptInfo attempt = jobs.attempt(call);
    String runner =
        Jobs.read(
            master,
            attempt.getId().getJob(),
            (state, job) ->
                requireNonNull(job.stage(attempt.getId().getStage())).spec().getRunner());
    String suffix =
        WorkerLogs.suffixOf(runner, attempt.getId())
            .orElseThrow(
                () ->
                    new ProblemException(
                        404, "the master has no runner '" + runner + "' to name its logs"));
    return answer(call, placeOf(attempt).setAttempt(attempt.getName()), suffix);
  }

  private static Logs.Builder placeOf(AttemptInfo attempt) {
    return Logs.newBuilder().setWorker(attempt.getWorker()).setNode(attempt.getNode());
  }

  private Mono<Void> answer(Call call, Logs.Builder place, String suffix) throws IOException {
    int bytes = (int) call.number("bytes", DEFAULT_BYTES, 1, MAX_BYTES);
    String only = call.text("file");
    if (!only.isEmpty() && !FILES.contains(only)) {
      throw new ProblemException(400, "file must be one of " + String.join(", ", FILES));
    }
    for (String file : only.isEmpty() ? FILES : List.of(only)) {
      try {
        String text = logs.read(place.getWorker(), place.getNode(), file + suffix, bytes);
        if (text != null) {
          place.addFiles(LogFile.newBuilder().setName(file).setText(text));
        }
      } catch (IOException e) {
        throw new ProblemException(
            502, "the logs on " + place.getNode() + " cannot be had: " + e.getMessage());
      }
    }
    return call.answer(200, place.build());
  }
}

package dev.reprise.engine.rest;

import dev.reprise.engine.Services;
import dev.reprise.engine.master.Master;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.JobState;
import dev.reprise.proto.api.AttemptInfo;
import dev.reprise.proto.api.AttemptPage;
import dev.reprise.proto.api.ExceptionPage;
import dev.reprise.proto.api.JobCounters;
import dev.reprise.proto.api.JobInfo;
import dev.reprise.proto.api.JobPage;
import dev.reprise.proto.api.StageList;
import dev.reprise.recovery.AttemptNames;
import dev.reprise.recovery.JobRows;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Questions about jobs. */
record JobRoutes(Master master, JobDetails details) {
  private static final String STATES = "PENDING, RUNNING, SUCCEEDED, FAILED or KILLED";

  List<Route> routes() {
    return List.of(
        Route.view(
            "/jobs",
            Paging.operation("listJobs", "The jobs that the session answers for.")
                .text("state", "Only those that are " + STATES + ".")
                .gives(200, "The latest first.", JobPage.getDefaultInstance()),
            this::jobs),
        Route.view(
            "/jobs/{job}",
            new Operation("getJob", "One job.")
                .gives(200, "With its stages.", JobInfo.getDefaultInstance()),
            call -> call.answer(200, Jobs.describe(master, call.variable("job")))),
        Route.view(
            "/jobs/{job}/stages",
            new Operation("listStages", "A job's stages.")
                .gives(200, "In the job's order.", StageList.getDefaultInstance()),
            this::stages),
        Route.view(
            "/jobs/{job}/attempts",
            Paging.operation("listAttempts", "A job's attempts.")
                .text("stage", "Only those of this stage.")
                .text("state", "Only those that are " + STATES + ".")
                .gives(200, "By stage, task and number.", AttemptPage.getDefaultInstance()),
            this::attempts),
        Route.view(
            "/jobs/{job}/attempts/{attempt}",
            new Operation("getAttempt", "One attempt, named as in map.3.0.")
                .gives(200, "With its counters.", AttemptInfo.getDefaultInstance()),
            call -> call.answer(200, attempt(call))),
        Route.view(
            "/jobs/{job}/counters",
            new Operation("getCounters", "A job's counters.")
                .gives(200, "In all, and by stage.", JobCounters.getDefaultInstance()),
            call -> call.answer(200, details.read(call.variable("job"), JobRows::counters))),
        Route.view(
            "/jobs/{job}/exceptions",
            Paging.operation("listExceptions", "Why a job's attempts failed, and why it did.")
                .gives(200, "The earliest first.", ExceptionPage.getDefaultInstance()),
            this::exceptions));
  }

  private Mono<Void> jobs(Call call) throws IOException {
    JobState wanted = stateIn(call);
    long before = call.number("after", Long.MAX_VALUE, 0, Long.MAX_VALUE);
    int limit = Paging.limit(call);
    return call.answer(
        200, Services.await(master.inspect(state -> Jobs.page(state, wanted, before, limit))));
  }

  private Mono<Void> stages(Call call) throws IOException {
    JobInfo job = Jobs.describe(master, call.variable("job"));
    return call.answer(200, StageList.newBuilder().addAllStages(job.getStagesList()).build());
  }

  private Mono<Void> attempts(Call call) throws IOException {
    String job = call.variable("job");
    String stage = call.text("stage");
    JobState state = stateIn(call);
    AttemptId after = call.text("after").isEmpty() ? null : idOf(job, call.text("after"));
    int limit = Paging.limit(call);
    return call.answer(
        200,
        details.read(
            job,
            (rows, running) -> {
              for (String named : List.of(stage, after == null ? "" : after.getStage())) {
                if (!named.isEmpty() && !rows.hasStage(named)) {
                  throw new ProblemException(404, job + " has no stage '" + named + "'");
                }
              }
              return rows.attempts(stage, state, after, limit);
            }));
  }

  /** The one that the call's path names. */
  AttemptInfo attempt(Call call) throws IOException {
    AttemptId id = idOf(call.variable("job"), call.variable("attempt"));
    return details.read(
        id.getJob(),
        (rows, running) -> {
          AttemptInfo attempt = rows.attempt(id);
          if (attempt == null) {
            throw new ProblemException(404, id.getJob() + " has no attempt " + AttemptNames.of(id));
          }
          return attempt;
        });
  }

  private Mono<Void> exceptions(Call call) throws IOException {
    long after = call.number("after", 0, 0, Long.MAX_VALUE);
    int limit = Paging.limit(call);
    return call.answer(
        200, details.read(call.variable("job"), (rows, running) -> rows.exceptions(after, limit)));
  }

  private static AttemptId idOf(String job, String name) throws ProblemException {
    AttemptId id = AttemptNames.parse(job, name);
    if (id == null) {
      throw new ProblemException(
          400, "an attempt is named stage.task.number, as in map.3.0, not '" + name + "'");
    }
    return id;
  }

  private static @Nullable JobState stateIn(Call call) throws ProblemException {
    String name = call.text("state");
    for (JobState state : JobState.values()) {
      if (state != JobState.UNRECOGNIZED && state.name().equalsIgnoreCase(name)) {
        return state;
      }
    }
    if (!name.isEmpty()) {
      throw new ProblemException(400, "state must be " + STATES + ", not '" + name + "'");
    }
    return null;
  }
}

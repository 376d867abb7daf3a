package dev.reprise.engine.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.util.JsonFormat;
import dev.reprise.engine.RefusedException;
import dev.reprise.engine.blob.MissingBlobsException;
import dev.reprise.engine.command.JobFiles;
import dev.reprise.engine.session.Session;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.KillJob;
import dev.reprise.proto.api.JobInfo;
import dev.reprise.proto.api.StopRequest;
import java.io.IOException;
import java.util.List;
import reactor.core.publisher.Mono;

/** Submitting, killing and shutting down. */
record ControlRoutes(Session session) {
  static final int MAX_STOP_BYTES = 4 << 10;

  List<Route> routes() {
    return List.of(
        Route.owned(
            "POST",
            "/jobs",
            new Operation("submitJob", "Submits a job.json whose files are blobs.")
                .takes(Http.JSON, null)
                .gives(201, "The job is new, and durable.", JobInfo.getDefaultInstance())
                .gives(200, "The session has a job with this id.", JobInfo.getDefaultInstance()),
            call -> call.withBody(JobFiles.MAX_BYTES, body -> submit(call, JobFiles.parse(body)))),
        Route.owned(
            "POST",
            "/jobs/{job}/kill",
            new Operation("killJob", "Kills a job. The body may be empty.")
                .takes(Http.JSON, StopRequest.getDefaultInstance())
                .gives(202, "The kill is durable.", JobInfo.getDefaultInstance()),
            call -> call.withBody(MAX_STOP_BYTES, body -> kill(call, reasonIn(body)))),
        Route.owned(
            "POST",
            "/shutdown",
            new Operation("shutDown", "Kills all jobs and ends the session. The body may be empty.")
                .takes(Http.JSON, StopRequest.getDefaultInstance())
                .gives(202, "It is ending."),
            call -> call.withBody(MAX_STOP_BYTES, body -> shutDown(call, reasonIn(body)))));
  }

  private Mono<Void> submit(Call call, JobSpec job) throws IOException {
    boolean isNew;
    try {
      isNew = session.dispatcher().submit(job);
    } catch (MissingBlobsException e) {
      throw e;
    } catch (RefusedException e) {
      throw new ProblemException(422, String.valueOf(e.getMessage()));
    }
    return call.withHeader("Location", Http.API + "/jobs/" + job.getId())
        .answer(isNew ? 201 : 200, Jobs.describe(session.master(), job.getId()));
  }

  private Mono<Void> kill(Call call, String reason) throws IOException {
    String job = call.variable("job");
    String refusal =
        session
            .master()
            .kill(
                KillJob.newBuilder()
                    .setJob(job)
                    .setReason(reason.isEmpty() ? "killed by " + session.setting().user() : reason)
                    .build());
    JobInfo info = Jobs.describe(session.master(), job);
    if (!refusal.isEmpty()) {
      throw new ProblemException(409, job + " cannot be killed: " + refusal);
    }
    return call.answer(202, info);
  }

  /** The answer goes first, since an idle session takes its server with it at once. */
  private Mono<Void> shutDown(Call call, String reason) {
    return call.answer(202).doFinally(sent -> session.shutDown(reason));
  }

  private static String reasonIn(byte[] body) throws ProblemException {
    String json = new String(body, UTF_8).replaceFirst("^\uFEFF", "");
    StopRequest.Builder request = StopRequest.newBuilder();
    try {
      JsonFormat.parser().merge(json.isBlank() ? "{}" : json, request);
    } catch (InvalidProtocolBufferException e) {
      throw new ProblemException(
          400, "the body must be empty, or like {\"reason\": \"...\"}: " + e.getMessage());
    }
    return request.getReason();
  }
}

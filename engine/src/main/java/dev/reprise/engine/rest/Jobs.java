package dev.reprise.engine.rest;

import dev.reprise.engine.Services;
import dev.reprise.engine.master.Master;
import dev.reprise.proto.JobState;
import dev.reprise.proto.JobSummary;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.api.JobInfo;
import dev.reprise.proto.api.JobPage;
import dev.reprise.proto.api.StageInfo;
import dev.reprise.state.Job;
import dev.reprise.state.Stage;
import dev.reprise.state.State;
import dev.reprise.state.Summaries;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** What the master's state says of jobs. None of it visits their tasks. */
final class Jobs {
  private Jobs() {}

  /** The reader runs on the deciding thread. */
  static <T> T read(Master master, String id, BiFunction<State, Job, T> reader) throws IOException {
    return Services.await(
            master.inspect(
                state -> Optional.ofNullable(state.job(id)).map(job -> reader.apply(state, job))))
        .orElseThrow(() -> new ProblemException(404, "the session knows no job " + id));
  }

  static JobInfo describe(Master master, String id) throws IOException {
    return read(
        master,
        id,
        (state, job) ->
            outline(job).addAllStages(job.stages().stream().map(Jobs::describe).toList()).build());
  }

  /** Those that were submitted before the position, the latest first. */
  static JobPage page(State state, @Nullable JobState wanted, long before, int limit) {
    List<Job> jobs =
        state.jobs().stream()
            .filter(job -> job.submitPosition() < before)
            .filter(job -> wanted == null || job.state() == wanted)
            .toList();
    int oldest = Math.max(0, jobs.size() - limit);
    JobPage.Builder page = JobPage.newBuilder();
    for (int index = jobs.size() - 1; index >= oldest; index--) {
      page.addJobs(outline(jobs.get(index)));
    }
    return page.setNext(oldest > 0 ? Long.toString(jobs.get(oldest).submitPosition()) : "").build();
  }

  private static JobInfo.Builder outline(Job job) {
    int tasks = 0;
    int succeeded = 0;
    double done = 0;
    for (Stage stage : job.stages()) {
      if (stage.role() == StageSpec.Role.WORK) {
        tasks += stage.spec().getTasks();
        succeeded += stage.succeededTasks();
        done += (double) Summaries.progressOf(stage) * stage.spec().getTasks();
      }
    }
    JobSummary summary = Summaries.of(job);
    return JobInfo.newBuilder()
        .setId(job.id())
        .setName(summary.getName())
        .setState(summary.getState())
        .setReason(summary.getReason())
        .setUser(job.spec().getUser())
        .setKind(job.spec().getKind())
        .setPriority(job.spec().getPriority())
        .setSubmitTime(job.submitTime())
        .setFinishTime(job.finishTime())
        .setMasterRestarts(summary.getMasterRestarts())
        .setTasks(tasks)
        .setSucceededTasks(succeeded)
        .setProgress(job.state() == JobState.SUCCEEDED ? 1 : (float) (done / Math.max(1, tasks)))
        .setAttempts(summary.getAttempts());
  }

  private static StageInfo describe(Stage stage) {
    return StageInfo.newBuilder()
        .setName(stage.name())
        .setRole(stage.role())
        .setRunner(stage.spec().getRunner())
        .setPool(stage.spec().getPool())
        .setTasks(stage.spec().getTasks())
        .setSucceeded(stage.succeededTasks())
        .setFailed(stage.failedTasks())
        .setProgress(Summaries.progressOf(stage))
        .setAttempts(Summaries.attemptsOf(stage))
        .build();
  }
}

package dev.reprise.mapreduce.debug;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.reprise.events.speculation.HadoopPolicy;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.SpeculationSettings;
import dev.reprise.proto.AttemptFailed;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptKilled;
import dev.reprise.proto.AttemptStarted;
import dev.reprise.proto.AttemptStopped;
import dev.reprise.proto.CountersDeclared;
import dev.reprise.proto.Edge;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobFinished;
import dev.reprise.proto.JobResumed;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobStarted;
import dev.reprise.proto.JobState;
import dev.reprise.proto.JobStopping;
import dev.reprise.proto.JobSubmitted;
import dev.reprise.proto.MapReduceResult;
import dev.reprise.proto.MasterStarted;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.StageOpened;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.TaskFailed;
import dev.reprise.proto.TaskId;
import dev.reprise.proto.TaskReopened;
import dev.reprise.proto.TaskSucceeded;
import dev.reprise.state.JobSpecs;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * A stock job as the events that Reprise would have recorded. A {@code .jhist} file is not in order
 * of time, and not always consistent, so each step is first put in its place.
 */
final class StockEvents {
  private static final String POOL = "containers";

  private record Step(long time, Runnable action) {}

  private final StockJob job;
  private final String id;
  private final List<Step> steps = new ArrayList<>();
  private final List<Event> events = new ArrayList<>();
  private final Set<AttemptId> running = new LinkedHashSet<>();
  private final Set<String> openStages = new HashSet<>();
  private String lastTaskFailure = "";
  private boolean hasMaster;
  private boolean hasStarted;
  private long time;

  StockEvents(StockJob job) {
    this.job = job;
    this.id = job.spec.getId();
  }

  List<Event> convert() throws IOException {
    if (id.isEmpty()) {
      throw new IOException("this .jhist file ends before its job is submitted");
    }
    time = Math.max(1, job.submitTime);
    emit(Event.newBuilder().setJobSubmitted(JobSubmitted.newBuilder().setSpec(spec())));
    emit(
        Event.newBuilder()
            .setCountersDeclared(
                CountersDeclared.newBuilder().setJob(id).addAllNames(job.counterNames)));
    job.masters.forEach((start, master) -> steps.add(new Step(start, () -> startMaster(master))));
    if (job.launchTime > 0) {
      steps.add(new Step(job.launchTime, () -> open(Names.MAP, "the job was launched")));
    }
    job.maps.forEach((index, task) -> new TaskSteps(Names.MAP, index, task).plan());
    job.reduces.forEach((index, task) -> new TaskSteps(Names.REDUCE, index, task).plan());
    // Stable, so that a task's own steps keep their order.
    steps.sort(Comparator.comparingLong(Step::time));
    for (Step step : steps) {
      time = Math.max(time, step.time());
      step.action().run();
    }
    if (job.state != JobState.RUNNING) {
      finish();
    }
    return events;
  }

  private JobSpec spec() throws IOException {
    JobSpec spec =
        job.spec
            .addPools(PoolSpec.newBuilder().setName(POOL))
            .addStages(stage(Names.MAP, job.maps))
            .addStages(
                stage(Names.REDUCE, job.reduces)
                    .addInputs(Edge.newBuilder().setFrom(Names.MAP).setReadsNodeData(true)))
            .build();
    Optional<String> fault = JobSpecs.findFault(spec);
    if (fault.isPresent()) {
      throw new IOException("this .jhist file cannot be read: " + fault.get());
    }
    return spec;
  }

  /** The file has no settings, so these are Hadoop's defaults. */
  private StageSpec.Builder stage(String name, NavigableMap<Integer, StockJob.StockTask> seen) {
    long tasks =
        Math.max(job.totals.getOrDefault(name, 0L), seen.isEmpty() ? 0 : seen.lastKey() + 1);
    return StageSpec.newBuilder()
        .setName(name)
        .setRunner(Names.MAPREDUCE)
        .setPool(POOL)
        .setTasks((int) tasks)
        .setMaxAttempts(4)
        .setSpeculation(
            SpeculationSettings.toSpec(new Configuration(false)).toBuilder()
                .setPolicy(HadoopPolicy.NAME));
  }

  private void emit(Event.Builder event) {
    events.add(event.setPosition(events.size() + 1L).setTime(time).build());
  }

  private void startMaster(MasterStarted master) {
    emit(Event.newBuilder().setMasterStarted(master));
    if (hasMaster) {
      emit(
          Event.newBuilder()
              .setJobResumed(JobResumed.newBuilder().setJob(id).setEpoch(master.getEpoch())));
    }
    hasMaster = true;
  }

  private void open(String stage, String reason) {
    if (openStages.add(stage)) {
      emit(
          Event.newBuilder()
              .setStageOpened(
                  StageOpened.newBuilder().setJob(id).setStage(stage).setReason(reason)));
    }
  }

  private void giveUp(AttemptId attempt, boolean hasFailed, String reason) {
    running.remove(attempt);
    emit(
        hasFailed
            ? Event.newBuilder()
                .setAttemptFailed(AttemptFailed.newBuilder().setAttempt(attempt).setReason(reason))
            : Event.newBuilder()
                .setAttemptKilled(
                    AttemptKilled.newBuilder().setAttempt(attempt).setReason(reason)));
    emit(Event.newBuilder().setAttemptStopped(AttemptStopped.newBuilder().setAttempt(attempt)));
  }

  private void finish() {
    time = Math.max(time, job.finishTime);
    if (job.state != JobState.SUCCEEDED) {
      // Hadoop's own words only name the task, and old versions have none.
      boolean blamesTask =
          job.state == JobState.FAILED
              && (job.diagnostics.isBlank() || job.diagnostics.contains("Task failed"));
      String reason =
          blamesTask && !lastTaskFailure.isEmpty() ? lastTaskFailure : job.diagnostics.strip();
      emit(
          Event.newBuilder()
              .setJobStopping(
                  JobStopping.newBuilder().setJob(id).setVerdict(job.state).setReason(reason)));
    }
    List.copyOf(running).forEach(attempt -> giveUp(attempt, false, "the job has ended"));
    emit(
        Event.newBuilder().setJobFinished(JobFinished.newBuilder().setJob(id).setState(job.state)));
  }

  /** One task's way through its attempts. */
  private final class TaskSteps {
    private final AttemptId.Builder attemptId;
    private final StockJob.StockTask task;
    private int unstarted;
    private int active;
    private boolean hasHadAttempt;
    private boolean isOpen = true;
    private StockJob.@Nullable StockAttempt success;
    private StockJob.@Nullable StockAttempt lastFailure;

    TaskSteps(String stage, int index, StockJob.StockTask task) {
      this.attemptId = AttemptId.newBuilder().setJob(id).setStage(stage).setTask(index);
      this.task = task;
    }

    /** Attempts that never got a container are left out, as Hadoop's history server does. */
    void plan() {
      long start = 0;
      for (Map.Entry<Integer, StockJob.StockAttempt> entry : task.attempts.entrySet()) {
        StockJob.StockAttempt attempt = entry.getValue();
        if (attempt.startTime > 0) {
          attempt.start.setAttempt(attemptId.setNumber(entry.getKey()).build());
          // Reprise starts a task's attempts in the order of their numbers.
          start = Math.max(start, attempt.startTime);
          unstarted++;
          steps.add(new Step(start, () -> start(attempt)));
          if (attempt.outcome != JobState.RUNNING) {
            steps.add(new Step(Math.max(start, attempt.endTime), () -> end(attempt)));
          }
        }
      }
    }

    private TaskId taskId() {
      return TaskId.newBuilder()
          .setJob(id)
          .setStage(attemptId.getStage())
          .setTask(attemptId.getTask())
          .build();
    }

    private void start(StockJob.StockAttempt attempt) {
      open(attemptId.getStage(), "its first attempt got a container");
      if (!hasStarted) {
        hasStarted = true;
        emit(Event.newBuilder().setJobStarted(JobStarted.newBuilder().setJob(id)));
      }
      AttemptStarted.Reason reason =
          !isOpen
              ? AttemptStarted.Reason.OUTPUT_LOST
              : active > 0 || success != null
                  ? AttemptStarted.Reason.TWIN
                  : hasHadAttempt ? AttemptStarted.Reason.RETRY : AttemptStarted.Reason.FIRST;
      if (!isOpen) {
        reopen(requireNonNull(success));
      }
      emit(Event.newBuilder().setAttemptStarted(attempt.start.setReason(reason)));
      running.add(attempt.start.getAttempt());
      hasHadAttempt = true;
      active++;
      unstarted--;
      settle();
    }

    private void reopen(StockJob.StockAttempt lost) {
      emit(
          Event.newBuilder()
              .setTaskReopened(
                  TaskReopened.newBuilder()
                      .setTask(taskId())
                      .setReason(lost.error)
                      .setCountsAsFailure(lost.revoked == JobState.FAILED)));
      isOpen = true;
      success = null;
    }

    private void end(StockJob.StockAttempt attempt) {
      active--;
      AttemptId ended = attempt.start.getAttempt();
      if (attempt.outcome == JobState.SUCCEEDED) {
        running.remove(ended);
        emit(Event.newBuilder().setAttemptSucceeded(attempt.success.setAttempt(ended)));
        success = success == null ? attempt : success;
      } else {
        giveUp(ended, attempt.outcome == JobState.FAILED, attempt.error);
        lastFailure = attempt.outcome == JobState.FAILED ? attempt : lastFailure;
      }
      settle();
    }

    /** A twin can start just after its task has ended, so the task's end waits for it. */
    private void settle() {
      if (isOpen && success != null && (unstarted == 0 || success.revoked != null)) {
        isOpen = false;
        emit(
            Event.newBuilder()
                .setTaskSucceeded(
                    TaskSucceeded.newBuilder()
                        .setAttempt(success.start.getAttempt())
                        .setNode(success.start.getNode())
                        .setResult(resultOf(success))));
      } else if (isOpen && task.hasFailed && unstarted == 0 && active == 0) {
        isOpen = false;
        lastTaskFailure =
            attemptId.getStage()
                + " task "
                + attemptId.getTask()
                + " failed: "
                + (lastFailure == null ? "" : lastFailure.error.strip());
        emit(
            Event.newBuilder()
                .setTaskFailed(
                    TaskFailed.newBuilder().setTask(taskId()).setReason(lastTaskFailure)));
      }
    }

    private static ByteString resultOf(StockJob.StockAttempt attempt) {
      return MapReduceResult.newBuilder()
          .setShuffleEndMillis(Math.max(0, attempt.shuffleEnd - attempt.startTime))
          .setSortEndMillis(Math.max(0, attempt.sortEnd - attempt.startTime))
          .build()
          .toByteString();
    }
  }
}

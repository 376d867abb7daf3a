package dev.reprise.state;

import static dev.reprise.state.Applier.check;
import static dev.reprise.state.Applier.known;

import dev.reprise.proto.CleanupAbandoned;
import dev.reprise.proto.CountersDeclared;
import dev.reprise.proto.JobArchived;
import dev.reprise.proto.JobFinished;
import dev.reprise.proto.JobForgotten;
import dev.reprise.proto.JobReleased;
import dev.reprise.proto.JobReset;
import dev.reprise.proto.JobResumed;
import dev.reprise.proto.JobStarted;
import dev.reprise.proto.JobState;
import dev.reprise.proto.JobStopping;
import dev.reprise.proto.JobSubmitted;
import dev.reprise.proto.JobWaiting;
import dev.reprise.proto.StageOpened;
import dev.reprise.proto.StageSnapshot.TaskState;
import dev.reprise.proto.TaskFailed;
import dev.reprise.proto.TaskId;
import dev.reprise.proto.TaskReopened;
import dev.reprise.proto.TaskRestored;
import dev.reprise.proto.TaskSucceeded;

/** The transitions of jobs, stages and tasks. */
record JobApplier(State state) {
  void apply(JobSubmitted event) {
    check(state.job(event.getSpec().getId()) == null, "the job was submitted before");
    JobSpecs.findFault(event.getSpec()).ifPresent(fault -> check(false, fault));
    Job job = new Job(event.getSpec(), false);
    job.submitPosition = state.position;
    state.lastSubmission = state.position;
    job.masterPosition = state.masterPosition;
    job.submitTime = state.time;
    state.jobs.put(job.id(), job);
    state.activeJobs.add(job);
  }

  void apply(JobStarted event) {
    unfinished(event.getJob()).state = JobState.RUNNING;
  }

  void apply(JobResumed event) {
    Job job = unfinished(event.getJob());
    job.resumes++;
    job.waitingSince = state.activeTime();
    for (Attempt attempt : job.attempts()) {
      if (attempt.running) {
        attempt.awaitsAdoption = true;
        attempt.since = state.activeTime();
      }
    }
  }

  void apply(JobReset event) {
    Job job = unfinished(event.getJob());
    check(
        job.attempts().stream().noneMatch(attempt -> attempt.running && !attempt.isCleanup()),
        "an attempt of the job is running");
    for (Stage stage : job.stages()) {
      stage.open = false;
      for (Task task : stage.tasks()) {
        task.failures = 0;
        task.output = null;
        task.moveTo(TaskState.OPEN);
      }
    }
  }

  void apply(JobWaiting event) {
    Job job = unfinished(event.getJob());
    job.waitingFor = event.getReason();
    job.waitingSince = state.activeTime();
  }

  void apply(JobStopping event) {
    Job job = unfinished(event.getJob());
    check(!job.hasVerdict(), "the job has a verdict already");
    check(
        event.getVerdict() == JobState.FAILED || event.getVerdict() == JobState.KILLED,
        "its verdict is neither FAILED nor KILLED");
    job.verdict = event.getVerdict();
    job.reason = event.getReason();
  }

  void apply(CleanupAbandoned event) {
    Job job = unfinished(event.getJob());
    job.cleanupAbandoned = true;
    job.cleanups.clear();
  }

  void apply(JobFinished event) {
    Job job = unfinished(event.getJob());
    check(job.isQuiet(), "an attempt of the job can still act");
    check(
        event.getState() == (job.hasVerdict() ? job.verdict : JobState.SUCCEEDED),
        "it contradicts the job's verdict");
    job.state = event.getState();
    job.finishTime = state.time;
    job.waitingFor = "";
  }

  void apply(JobArchived event) {
    Job job = known(state.job(event.getJob()), event.getJob());
    check(job.isFinished(), "the job has not finished");
    job.archive();
    state.activeJobs.remove(job);
    job.spec.getPoolsList().forEach(pool -> state.workers.failedStarts.remove(pool.getName()));
  }

  void apply(JobReleased event) {
    Job job = known(state.job(event.getJob()), event.getJob());
    check(job.archived, "the job has not been archived");
    job.released = true;
    job.spec = job.spec.toBuilder().clearPayload().clearFiles().build();
  }

  void apply(JobForgotten event) {
    check(
        known(state.job(event.getJob()), event.getJob()).released, "the job has not been released");
    state.forget(event.getJob());
  }

  void apply(CountersDeclared event) {
    event.getNamesList().forEach(unfinished(event.getJob())::declare);
  }

  void apply(StageOpened event) {
    stage(event.getJob(), event.getStage()).open = true;
  }

  void apply(TaskSucceeded event) {
    Task task = known(state.task(event.getAttempt()), event.getAttempt());
    check(task.isOpen(), "the task has ended already");
    // Millions of tasks name the same few nodes.
    String node = task.stage().job().nodes.computeIfAbsent(event.getNode(), name -> name);
    task.output = new Task.Output(event.getAttempt().getNumber(), node, event.getResult());
    task.moveTo(TaskState.SUCCEEDED);
  }

  void apply(TaskFailed event) {
    Task task = task(event.getTask());
    check(task.isOpen(), "the task has ended already");
    task.moveTo(TaskState.FAILED);
  }

  void apply(TaskReopened event) {
    Task task = task(event.getTask());
    check(task.state == TaskState.SUCCEEDED, "the task has not succeeded");
    task.granted = false;
    task.failures += event.getCountsAsFailure() ? 1 : 0;
    task.moveTo(TaskState.OPEN);
  }

  void apply(TaskRestored event) {
    Task task = task(event.getTask());
    check(task.isOpen() && task.output != null, "the task has not been reopened");
    task.moveTo(TaskState.SUCCEEDED);
  }

  private Job unfinished(String id) {
    Job job = known(state.job(id), id);
    check(!job.isFinished(), "the job has finished");
    return job;
  }

  private Stage stage(String job, String name) {
    return known(unfinished(job).stage(name), name);
  }

  private Task task(TaskId id) {
    Stage stage = stage(id.getJob(), id.getStage());
    check(stage.hasTask(id.getTask()), "the stage has no such task");
    return stage.task(id.getTask());
  }
}

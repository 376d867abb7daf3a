package dev.reprise.engine.metrics;

import dev.reprise.proto.JobState;
import dev.reprise.proto.api.JobCounts;
import dev.reprise.proto.api.Overview;
import dev.reprise.proto.api.WorkerCounts;
import dev.reprise.proto.api.WorkerInfo;
import dev.reprise.state.Job;
import dev.reprise.state.Stage;
import dev.reprise.state.State;
import dev.reprise.state.Worker;
import java.util.EnumMap;
import java.util.Map;

/** How many jobs, workers and tasks are in each state. It visits no task. */
public record Census(
    long position,
    Map<JobState, Integer> jobs,
    Map<WorkerInfo.State, Integer> workers,
    int runningAttempts,
    int waitingTasks) {

  public static Census of(State state) {
    Map<JobState, Integer> jobs = new EnumMap<>(JobState.class);
    state.jobs().forEach(job -> jobs.merge(job.state(), 1, Integer::sum));
    Map<WorkerInfo.State, Integer> workers = new EnumMap<>(WorkerInfo.State.class);
    state.workers().all().forEach(worker -> workers.merge(stateOf(worker), 1, Integer::sum));
    int running = 0;
    int waiting = 0;
    for (Job job : state.activeJobs()) {
      for (Stage stage : job.stages()) {
        running += stage.runningAttempts();
        waiting += stage.isOpen() && !job.hasVerdict() ? stage.readyCount() : 0;
      }
    }
    return new Census(state.position(), jobs, workers, running, waiting);
  }

  public static WorkerInfo.State stateOf(Worker worker) {
    if (worker.isRetired()) {
      return WorkerInfo.State.RETIRED;
    }
    if (worker.isStarting()) {
      return WorkerInfo.State.STARTING;
    }
    if (!worker.isAttached()) {
      return WorkerInfo.State.DETACHED;
    }
    return worker.attempts().isEmpty() ? WorkerInfo.State.IDLE : WorkerInfo.State.BUSY;
  }

  int jobsIn(JobState state) {
    return jobs.getOrDefault(state, 0);
  }

  int workersIn(WorkerInfo.State state) {
    return workers.getOrDefault(state, 0);
  }

  public Overview.Builder toOverview() {
    return Overview.newBuilder()
        .setPosition(position)
        .setJobs(
            JobCounts.newBuilder()
                .setPending(jobsIn(JobState.PENDING))
                .setRunning(jobsIn(JobState.RUNNING))
                .setSucceeded(jobsIn(JobState.SUCCEEDED))
                .setFailed(jobsIn(JobState.FAILED))
                .setKilled(jobsIn(JobState.KILLED)))
        .setWorkers(
            WorkerCounts.newBuilder()
                .setStarting(workersIn(WorkerInfo.State.STARTING))
                .setIdle(workersIn(WorkerInfo.State.IDLE))
                .setBusy(workersIn(WorkerInfo.State.BUSY))
                .setDetached(workersIn(WorkerInfo.State.DETACHED))
                .setRetired(workersIn(WorkerInfo.State.RETIRED)))
        .setRunningAttempts(runningAttempts)
        .setWaitingTasks(waitingTasks);
  }
}

package dev.reprise.decide;

import static java.util.Objects.requireNonNull;

import dev.reprise.proto.AttachWorker;
import dev.reprise.proto.AttemptStopped.Evidence;
import dev.reprise.proto.DetachWorker;
import dev.reprise.proto.Event;
import dev.reprise.proto.RecordExit;
import dev.reprise.proto.RecordLaunch;
import dev.reprise.proto.RetireWorker;
import dev.reprise.proto.WorkerAttached;
import dev.reprise.proto.WorkerDetached;
import dev.reprise.proto.WorkerLaunched;
import dev.reprise.proto.WorkerLost;
import dev.reprise.proto.WorkerRetired;
import dev.reprise.state.Attempt;
import dev.reprise.state.Job;
import dev.reprise.state.JobSpecs;
import dev.reprise.state.Worker;
import dev.reprise.state.Workers;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A worker's life: launched, attached and detached any number of times, retired, lost. */
record WorkerRules(Decision decision) {
  /** Workers of a pool that may die unheard, one after another, before the pool is suspect. */
  static final int MAX_FAILED_STARTS = 4;

  void launched(RecordLaunch launch) {
    if (find(launch.getWorker()) == null) {
      WorkerLaunched.Builder launched =
          WorkerLaunched.newBuilder()
              .setWorker(launch.getWorker())
              .setNode(launch.getNode())
              .setPool(launch.getPool())
              .setNodeWebPort(launch.getNodeWebPort());
      if (launch.hasHost()) {
        launched.setHost(launch.getHost());
      }
      decision.emit(Event.newBuilder().setWorkerLaunched(launched));
    }
  }

  void attach(AttachWorker command) {
    String id = command.getReport().getWorker();
    if (id.isEmpty() || command.getSlots() < 1 || command.getPool().isEmpty()) {
      decision.refuse("a worker needs an id, a pool and a slot");
      return;
    }
    decision.emit(
        Event.newBuilder()
            .setWorkerAttached(
                WorkerAttached.newBuilder()
                    .setWorker(id)
                    .setNode(command.getNode())
                    .setPool(command.getPool())
                    .setSlots(command.getSlots())));
    ReportRules reports = new ReportRules(decision);
    Worker worker = requireNonNull(find(id));
    reports.reconcile(worker, command.getReport());
    reports.read(command.getReport());
    if (worker.attempts().stream().anyMatch(attempt -> !attempt.isRunning())) {
      retire(id, "it runs an attempt that must stop");
    }
  }

  void detach(DetachWorker command) {
    Worker worker = find(command.getWorker());
    if (worker != null && worker.isAttached()) {
      decision.emit(
          Event.newBuilder().setWorkerDetached(WorkerDetached.newBuilder().setWorker(worker.id())));
    }
  }

  void retire(String id, String reason) {
    Worker worker = find(id);
    if (worker != null && !worker.isRetired()) {
      decision.emit(
          Event.newBuilder()
              .setWorkerRetired(WorkerRetired.newBuilder().setWorker(id).setReason(reason)));
    }
  }

  void giveBack(RetireWorker command) {
    Worker worker = find(command.getWorker());
    if (worker != null && worker.isStarting()) {
      abandon(worker, command.getReason(), false);
    } else {
      retire(command.getWorker(), command.getReason());
    }
  }

  void exited(RecordExit exit) {
    Worker worker = find(exit.getWorker());
    if (worker != null) {
      lose(worker, exit.getReason(), exit.getBlamesAttempts());
    }
    if (exit.getProvesDeath()) {
      // Searched for, because the worker may have been given up for lost long ago.
      for (Job job : decision.state().activeJobs()) {
        for (Attempt attempt : job.attempts()) {
          if (attempt.worker().equals(exit.getWorker())) {
            new AttemptRules(decision).stopped(attempt, Evidence.WORKER_EXITED);
          }
        }
      }
    } else if (worker != null) {
      stopUngranted(worker);
    }
  }

  /** Gives up on a worker that may be alive. Its grants stand until their leases run out. */
  void abandon(Worker worker, String reason, boolean blamed) {
    lose(worker, reason, blamed);
    stopUngranted(worker);
  }

  /** Frees at once what no job can use, so that another pool need not wait for the room. */
  void dismissUnneeded() {
    Workers workers = decision.state().workers();
    for (String name : workers.poolNames()) {
      Workers.Pool pool = workers.pool(name);
      if (name.isEmpty()
          || (decision.policy().sharing() != null && JobSpecs.isShared(name))
          || (pool.free().isEmpty() && pool.starting().isEmpty())
          || decision.state().activeJobs().stream().anyMatch(job -> Backlog.needs(job, name))) {
        continue;
      }
      String reason = "no job needs its pool";
      List.copyOf(pool.free()).forEach(worker -> retire(worker.id(), reason));
      List.copyOf(pool.starting()).forEach(worker -> abandon(worker, reason, false));
    }
  }

  private void lose(Worker worker, String reason, boolean blamed) {
    for (Attempt attempt : worker.attempts()) {
      if (attempt.isRunning()) {
        new AttemptRules(decision).end(attempt, blamed, "its worker " + worker.id() + " " + reason);
      }
    }
    boolean failedToStart = blamed && worker.isStarting() && !worker.pool().isEmpty();
    decision.emit(
        Event.newBuilder()
            .setWorkerLost(
                WorkerLost.newBuilder()
                    .setWorker(worker.id())
                    .setReason(reason)
                    .setFailedToStart(failedToStart)));
    Workers workers = decision.state().workers();
    if (failedToStart
        && workers.failedStarts(worker.pool()) >= MAX_FAILED_STARTS
        && workers.pool(worker.pool()).size() == 0) {
      new JobRules(decision)
          .giveUpPool(worker.pool(), "no worker can be started: " + worker.id() + " " + reason);
    }
  }

  private void stopUngranted(Worker worker) {
    for (Attempt attempt : worker.attempts()) {
      if (!attempt.holdsGrant()) {
        new AttemptRules(decision).stopped(attempt, Evidence.NEVER_GRANTED);
      }
    }
  }

  private @Nullable Worker find(String id) {
    return decision.state().workers().get(id);
  }
}

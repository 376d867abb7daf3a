package dev.reprise.state;

import static dev.reprise.state.Applier.check;
import static dev.reprise.state.Applier.known;

import dev.reprise.proto.WorkerAttached;
import dev.reprise.proto.WorkerDetached;
import dev.reprise.proto.WorkerLaunched;
import dev.reprise.proto.WorkerLost;
import dev.reprise.proto.WorkerRetired;

/** The transitions of workers. */
record WorkerApplier(State state) {
  void apply(WorkerLaunched event) {
    check(state.workers.get(event.getWorker()) == null, "the worker is known already");
    Worker worker = create(event.getWorker(), event.getNode(), event.getPool());
    worker.host = event.getHost();
    touch(worker);
  }

  void apply(WorkerAttached event) {
    Worker worker = state.workers.get(event.getWorker());
    if (worker == null) {
      worker = create(event.getWorker(), event.getNode(), event.getPool());
    } else if (!worker.pool.equals(event.getPool())) {
      state.workers.remove(worker);
    }
    worker.node = event.getNode();
    worker.pool = event.getPool();
    worker.slots = event.getSlots();
    worker.attached = true;
    state.workers.failedStarts.remove(worker.pool);
    lineChanged(worker);
  }

  void apply(WorkerDetached event) {
    Worker worker = worker(event.getWorker());
    worker.attached = false;
    lineChanged(worker);
  }

  void detachAll() {
    for (Worker worker : state.workers.all()) {
      worker.attached = false;
      touch(worker);
    }
  }

  void apply(WorkerRetired event) {
    Worker worker = worker(event.getWorker());
    worker.retired = true;
    touch(worker);
  }

  void apply(WorkerLost event) {
    Worker worker = worker(event.getWorker());
    state.workers.remove(worker);
    if (event.getFailedToStart()) {
      state.workers.failedStarts.merge(worker.pool, 1, Integer::sum);
    }
  }

  /** A worker that was given up for lost may come back, still holding a grant. */
  private Worker create(String id, String node, String pool) {
    Worker worker = new Worker(id, node, pool);
    for (Job job : state.activeJobs) {
      for (Stage stage : job.stages()) {
        for (Attempt held : stage.attempts) {
          if (held.worker().equals(id)) {
            worker.attempts.add(held);
          }
        }
      }
    }
    return worker;
  }

  /** A worker that should have exited gains no time by dialling again. */
  private void lineChanged(Worker worker) {
    if (!worker.retired || worker.hasRunningAttempt()) {
      worker.since = state.activeTime();
    }
    state.workers.put(worker);
  }

  private void touch(Worker worker) {
    worker.since = state.activeTime();
    state.workers.put(worker);
  }

  private Worker worker(String id) {
    return known(state.workers.get(id), id);
  }
}

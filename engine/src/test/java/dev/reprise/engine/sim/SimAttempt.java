package dev.reprise.engine.sim;

import com.google.protobuf.ByteString;
import dev.reprise.engine.worker.HeldAttempt;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Counter;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.Input;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A task's code: it gathers its inputs, works, commits if its stage does, and returns a value. */
final class SimAttempt {
  private final Simulation sim;
  private final Timeline time;
  private final SimWorker worker;
  private final HeldAttempt context;
  final AttemptId id;
  private final Map<String, Input> news = new TreeMap<>();
  private final Map<String, Long> gathered = new TreeMap<>();
  private boolean committing;

  SimAttempt(Simulation sim, SimWorker worker, HeldAttempt context) {
    this.sim = sim;
    this.time = sim.time;
    this.worker = worker;
    this.context = context;
    this.id = context.launch().getAttempt();
    sim.checker.launched(id);
    next(
        time.between(0, 50),
        id.getCleanup() ? () -> context.succeed(ByteString.EMPTY) : this::gather);
  }

  boolean isCommitting() {
    return committing;
  }

  private void next(long millis, Runnable step) {
    time.after(millis, worker, step);
  }

  private void gather() {
    for (Input input = nextInput(); input != null; input = nextInput()) {
      news.put(World.taskOf(input.getProducer()), input);
    }
    boolean fetches = !id.getStage().equals(SimJob.COMMIT);
    news.forEach(
        (task, input) -> {
          if (gathered.containsKey(task) || input.getState() == Input.State.LOST) {
            return;
          }
          if (input.getState() == Input.State.SKIPPED) {
            gathered.put(task, 0L);
          } else if (!fetches || sim.world.holds(input.getNode(), input.getProducer())) {
            gathered.put(task, Long.parseLong(input.getResult().toStringUtf8()));
          } else {
            context.reportUnreadable(input.getProducer());
          }
        });
    context.reportProgress(0.1f, "gathering");
    if (gathered.size() < context.launch().getProducers()) {
      next(time.between(100, 600), this::gather);
    } else {
      work(time.between(0, time.oneIn(4) ? 12 : 3));
    }
  }

  private Input nextInput() {
    try {
      return context.nextInput(Duration.ZERO);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private void work(int stepsLeft) {
    SimJob job = sim.job(id.getJob());
    if (job.isPoisoned(id)) {
      fail("it can never succeed", true);
    } else if (sim.faults.strikes(Fault.TASK_ERROR)) {
      fail("it threw", false);
    } else if (job.timesOut(id) && sim.faults.strikes(Fault.TASK_HANG)) {
      context.reportProgress(0.5f, "hanging");
    } else if (sim.faults.strikes(Fault.TASK_SLOWNESS)) {
      next(time.between(4_000, 12_000), () -> work(stepsLeft));
    } else if (stepsLeft > 0) {
      context.reportProgress(1f / (stepsLeft + 1), "working");
      context.reportCounters(
          List.of(
              Counter.newBuilder()
                  .setName(CounterName.newBuilder().setGroup(id.getStage()).setName("steps"))
                  .setValue(stepsLeft)
                  .build()));
      next(time.between(10, 900), () -> work(stepsLeft - 1));
    } else if (job.commits(id)) {
      context.requestCommitGrant();
      awaitGrant();
    } else {
      succeed();
    }
  }

  private void awaitGrant() {
    if (context.isGranted()) {
      committing = true;
      sim.world.beginCommit(id, context.launch().getFollowsGrant());
      // Some commits outlast a lease, which must then be renewed.
      commit(time.oneIn(20) ? 50 : time.between(0, 2));
    } else {
      next(time.between(5, 300), this::awaitGrant);
    }
  }

  private void commit(int stepsLeft) {
    sim.world.checkStillCommitting(id);
    context.reportProgress(1, "committing");
    if (stepsLeft > 0) {
      next(time.between(100, 900), () -> commit(stepsLeft - 1));
    } else {
      sim.world.endCommit(id, value());
      committing = false;
      succeed();
    }
  }

  private long value() {
    return SimJob.valueOf(World.taskOf(id), gathered.values());
  }

  private void succeed() {
    sim.world.store(worker.node, id);
    context.succeed(ByteString.copyFromUtf8(Long.toString(value())));
  }

  private void fail(String reason, boolean forbidsRetry) {
    if (time.oneIn(2)) {
      context.retireWorker("an attempt failed");
    }
    context.fail(reason, forbidsRetry);
  }
}

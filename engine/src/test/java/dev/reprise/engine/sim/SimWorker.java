package dev.reprise.engine.sim;

import dev.reprise.engine.JobFolder;
import dev.reprise.engine.wire.Wire;
import dev.reprise.engine.worker.HeldAttempt;
import dev.reprise.engine.worker.Identity;
import dev.reprise.engine.worker.WorkerCore;
import dev.reprise.proto.FromMaster;
import dev.reprise.proto.Launch;
import dev.reprise.proto.LiveJobs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The real worker core, on the simulator's time and lines. */
final class SimWorker extends Timeline.Actor implements WorkerCore.Host {
  /** Longer than any outage that the simulator causes. */
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  final String id;
  final String node;
  final String pool;
  final List<SimAttempt> attempts = new ArrayList<>();
  private final Simulation sim;
  private final Timeline time;
  private final long nanosPerMilli;
  private final WorkerCore core;
  private SimLine line;
  private SimMaster master;
  private boolean cutOff;
  private boolean wasFrozen;

  SimWorker(Simulation sim, String id, String node, String pool) {
    this.sim = sim;
    this.time = sim.time;
    this.id = id;
    this.node = node;
    this.pool = pool;
    nanosPerMilli = time.between(970_000, 1_030_000);
    core = new WorkerCore(new Identity(id, node, pool, sim.slots), PATIENCE, this);
    time.after(time.between(50, 1_500), this, this::start);
  }

  private void start() {
    if (sim.faults.strikes(Fault.WORKER_START_FAILURE)) {
      die("could not start", true);
      return;
    }
    time.every(Wire.BEAT.toMillis(), this, this::beat);
    dial();
  }

  private void beat() {
    if (line != null) {
      line.atWorker.checkSilence();
      if (master.isStalled() && sim.findMaster().epoch() > master.epoch()) {
        line.atWorker.hangUp();
      }
    }
    core.beat();
  }

  private void dial() {
    SimMaster found = cutOff ? null : sim.findMaster();
    if (found == null || !found.isServing() || time.isFrozen(found)) {
      time.after(time.between(100, 700), this, this::dial);
      return;
    }
    master = found;
    SimLine opened = new SimLine(time, sim.faults, this, master);
    line = opened;
    master.accept(opened.atMaster, id);
    opened.atWorker.listen(
        message -> core.obey(opened.atWorker, ((FromMaster) message).getOrders()),
        () -> {
          core.detach(opened.atWorker);
          time.after(time.between(10, 300), this, this::dial);
        });
    core.attach(opened.atWorker, master.epoch());
  }

  void cutLine() {
    if (line != null) {
      (time.oneIn(2) ? line.atWorker : line.atMaster).hangUp();
    }
  }

  void silenceLine() {
    if (line != null) {
      line.silence();
    }
  }

  /** It goes on working, but reaches no master again. */
  void cutOff() {
    cutOff = true;
    silenceLine();
  }

  boolean isCutOff() {
    return cutOff;
  }

  void freeze(long millis) {
    frozenUntil = Math.max(frozenUntil, time.now() + millis);
    wasFrozen = true;
  }

  /** On waking, the watch over leases runs first. Where it does not is the race that remains. */
  @Override
  void beforeStep() {
    if (wasFrozen) {
      wasFrozen = false;
      core.beat();
    }
  }

  void die(String reason, boolean blamed) {
    if (alive) {
      alive = false;
      if (line != null) {
        line.atWorker.hangUp();
      }
      if (!cutOff) {
        sim.cluster.exited(this, reason, blamed);
      }
    }
  }

  @Override
  public JobFolder folderOf(Launch launch) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void sweep(LiveJobs live) {}

  @Override
  public long nanoTime() {
    return time.now() * nanosPerMilli;
  }

  @Override
  public void run(HeldAttempt attempt) {
    attempts.add(new SimAttempt(sim, this, attempt));
  }

  @Override
  public void exit(int status, String reason, boolean atOnce) {
    die(reason, true);
  }
}

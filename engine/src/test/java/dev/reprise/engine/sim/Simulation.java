package dev.reprise.engine.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.proto.Command;
import dev.reprise.proto.StopAttempt;
import dev.reprise.recovery.Rendezvous;
import dev.reprise.state.Snapshots;
import dev.reprise.state.State;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Consumer;

/**
 * One run of the real state machines, loop, journal and worker core, on virtual time. Everything
 * follows from the seed. Faults strike for a while; after that the jobs must end, and end right.
 */
final class Simulation {
  private static final long LONGEST_RUN_MILLIS = Duration.ofMinutes(25).toMillis();

  final Timeline time;
  final Faults faults;
  final SimDisk disk;
  final Checker checker = new Checker();
  final World world = new World(checker);
  final List<SimMaster> masters = new ArrayList<>();
  final SimCluster cluster;
  final int snapshotInterval;

  /** As a session does. Its jobs follow one another, so that there is something to drop. */
  final boolean trims;

  final int slots;
  final long leaseMillis;
  private final Tally tally;
  private final boolean mastersAlone;
  private final List<Fault> enabled;
  private final List<SimJob> jobs = new ArrayList<>();
  private SimStandby standby;
  private int faultsLeft;

  Simulation(long seed, Tally tally) {
    this.tally = tally;
    time = new Timeline(seed);
    faults = new Faults(tally);
    disk = new SimDisk(time, time.oneIn(2));
    trims = time.oneIn(4);
    snapshotInterval = trims ? time.between(2, 30) : time.between(10, 200);
    standby = new SimStandby(disk);
    slots = time.oneIn(5) ? 2 : 1;
    mastersAlone = time.oneIn(6);
    // An outage that outlasts a lease does cost a committing attempt.
    leaseMillis = mastersAlone ? 600_000 : 12_000;
    // Each run leaves some kinds out, so that the others strike often enough to meet.
    enabled = new ArrayList<>(mastersAlone ? Fault.ofMastersAlone() : EnumSet.allOf(Fault.class));
    enabled.removeIf(
        fault ->
            fault != Fault.MASTER_CRASH
                && (fault.compareTo(Fault.JOB_KILL) >= 0 ? !time.oneIn(5) : time.oneIn(3)));
    faultsLeft = time.between(8, 35) * (trims ? 2 : 1);
    cluster = new SimCluster(this);
    for (int count = trims ? 3 : time.oneIn(4) ? 2 : 1; jobs.size() < count; ) {
      jobs.add(new SimJob("job-" + jobs.size(), time, mastersAlone));
    }
  }

  /** Runs to the end, checks every promise, and returns the final state. */
  State run() throws IOException {
    tally.runs++;
    time.every(700, time.world, this::pressRequests);
    time.after(time.between(0, 3_000), time.world, this::injectFault);
    if (time.oneIn(2)) {
      time.every(time.between(300, 8_000), time.world, this::tailJournal);
    }
    time.runUntil(() -> checker.hasFailed() || hasEnded(), LONGEST_RUN_MILLIS);
    State state = checker.checkJournal(disk.untrimmed(), tally);
    checker.checkWhatIsLeft(disk.undisturbed(), state);
    tally.droppedSegments += disk.droppedSegments();
    tally.lateClaims += disk.lateClaims();
    assertThat(hasEnded())
        .as(
            "jobs and workers end once faults stop; the state is%n%s",
            hasEnded() ? "" : Snapshots.take(state))
        .isTrue();
    for (SimJob job : jobs) {
      checker.checkOutcome(job, state.job(job.id()), world);
    }
    if (mastersAlone) {
      checker.checkNothingWasRerun();
    }
    return state;
  }

  private boolean hasEnded() {
    for (SimJob job : jobs) {
      if (!checker.isArchived(job)) {
        return false;
      }
    }
    return cluster.workers.stream().noneMatch(worker -> worker.alive);
  }

  private void tailJournal() {
    try {
      standby.tail.catchUp();
    } catch (IOException e) {
      checker.fail(e);
    }
  }

  SimStandby takeStandby() {
    SimStandby taken = standby;
    standby = new SimStandby(disk);
    return taken;
  }

  List<String> archivedJobs() {
    return jobs.stream().filter(checker::isArchived).map(SimJob::id).toList();
  }

  SimJob job(String id) {
    return jobs.stream().filter(job -> job.id().equals(id)).findFirst().orElseThrow();
  }

  /** The master that the newest address record names. */
  SimMaster findMaster() {
    try {
      Rendezvous.Address address = Rendezvous.find(disk.undisturbed());
      return address == null ? null : masters.get(address.port());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Clients may still be talking to a master that has been replaced. */
  private void pressRequests() {
    for (SimMaster master : masters) {
      if (master.isServing()) {
        time.after(time.between(0, 5), master, () -> press(master));
      }
    }
  }

  private void press(SimMaster master) {
    for (SimJob job : jobs) {
      job.press(master);
      if (trims && !checker.isArchived(job)) {
        return;
      }
    }
  }

  private void injectFault() {
    if (faultsLeft-- == 0) {
      time.after(10_000, time.world, faults::disarmAll);
      return;
    }
    time.after(time.between(0, 2_500), time.world, this::injectFault);
    Fault fault = time.pick(enabled);
    switch (fault) {
      case MASTER_CRASH, MASTER_FREEZE_IN_WRITE, WRITE_STALL ->
          faults.arm(fault, time.between(0, 30));
      case MASTER_CRASH_IN_WRITE, WRITE_ERROR, MESSAGE_DROP, MESSAGE_REPEAT, MESSAGE_DELAY ->
          faults.arm(fault, time.between(0, 5));
      case ATTEMPT_KILL -> strikeWorker(fault, this::killAttempts);
      case WANTED_BACK -> strikeWorker(fault, cluster::wantBack);
      case TASK_ERROR, TASK_HANG, TASK_SLOWNESS, WORKER_START_FAILURE -> faults.arm(fault, 0);

      case WORKER_KILL -> strikeWorker(fault, worker -> worker.die("was killed", true));
      case WORKER_FREEZE -> strikeWorker(fault, worker -> worker.freeze(time.between(500, 40_000)));
      case PREEMPTION -> strikeWorker(fault, worker -> cluster.takeAway(worker, "was preempted"));
      case LINE_CUT -> strikeWorker(fault, SimWorker::cutLine);
      case LINE_SILENCE -> strikeWorker(fault, SimWorker::silenceLine);
      case MASTER_FREEZE -> strike(fault, this::freezeMaster);
      case POWER_CUT -> strike(fault, this::cutPower);
      case NODE_LOSS -> strike(fault, cluster::loseNode);
      case OUTPUT_LOSS -> strike(fault, () -> world.loseSomeData(time));
      case JOB_KILL -> strike(fault, () -> time.pick(jobs).wantsKill = true);
      case POOL_REFUSAL -> strike(fault, this::refusePool);
    }
  }

  private void strike(Fault fault, Runnable effect) {
    faults.struck(fault);
    effect.run();
  }

  /** Most often one that is committing, since that is where most can go wrong. */
  private void strikeWorker(Fault fault, Consumer<SimWorker> effect) {
    List<SimWorker> alive = cluster.workers.stream().filter(worker -> worker.alive).toList();
    List<SimWorker> committing =
        alive.stream()
            .filter(worker -> worker.attempts.stream().anyMatch(SimAttempt::isCommitting))
            .toList();
    if (!alive.isEmpty()) {

      strike(
          fault,
          () ->
              effect.accept(time.pick(committing.isEmpty() || time.oneIn(4) ? alive : committing)));
    }
  }

  private void killAttempts(SimWorker worker) {
    worker.attempts.forEach(
        attempt ->
            cluster
                .master()
                .post(
                    Command.newBuilder()
                        .setStopAttempt(
                            StopAttempt.newBuilder().setAttempt(attempt.id).setReason("on purpose"))
                        .build()));
  }

  private void freezeMaster() {
    SimMaster master = cluster.master();
    master.frozenUntil = Math.max(master.frozenUntil, time.now() + time.between(500, 25_000));
  }

  /** Takes the masters and their disk, but not the workers. */
  private void cutPower() {
    masters.forEach(SimMaster::die);
    disk.cutPower();
    checker.powerWasCut();
  }

  private void refusePool() {
    cluster.refuse(time.pick(time.pick(jobs).spec.getPoolsList()).getName());
    jobs.forEach(job -> job.mayFail = true);
  }
}

package dev.reprise.engine.sim;

import dev.reprise.decide.Backlog;
import dev.reprise.decide.Policy;
import dev.reprise.engine.master.MasterLoop;
import dev.reprise.engine.wire.Wire;
import dev.reprise.proto.Command;
import dev.reprise.proto.DetachWorker;
import dev.reprise.proto.Event;
import dev.reprise.proto.RecordArchive;
import dev.reprise.proto.StartMaster;
import dev.reprise.proto.ToMaster;
import dev.reprise.recovery.Folder;
import dev.reprise.recovery.HistoryException;
import dev.reprise.recovery.Journal;
import dev.reprise.recovery.Rendezvous;
import dev.reprise.state.Snapshots;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The real loop and journal, on the simulator's time, disk and lines. */
final class SimMaster extends Timeline.Actor implements MasterLoop.Effects, SimDisk.User {
  private static final Policy POLICY =
      new Policy(500, 2_000, 2_000, 8_000, 8_000, 3_000, 2_000, 12_000, 2_000, null);

  private final Simulation sim;
  private final Timeline time;
  private final List<SimLine.End> lines = new ArrayList<>();
  private final List<Command> early = new ArrayList<>();
  private MasterLoop loop;
  private long epoch;
  private boolean diesInWrite;

  SimMaster(Simulation sim) {
    this.sim = sim;
    this.time = sim.time;
    time.after(0, this, this::start);
  }

  private void start() {
    try {
      SimStandby standby = sim.takeStandby();
      standby.become(this);
      Folder folder = standby.folder;
      Journal.Recovered recovered = Journal.takeOver(standby.tail, "journal");
      sim.checker.recovered(recovered.state());
      epoch = recovered.journal().epoch();
      // Each master's wall clock is wrong in its own way.
      long offset =
          Math.max(
              recovered.state().time() - time.now(),
              1_000_000_000L + time.between(-600_000, 600_000));
      MasterLoop.Setting setting =
          new MasterLoop.Setting(
              POLICY.withPatience(POLICY.workerAbsence(), sim.leaseMillis),
              sim.snapshotInterval,
              sim.trims,
              () -> time.now() + offset,
              this::soon,
              this::soon,
              this::soon);
      loop = new MasterLoop(recovered, StartMaster.getDefaultInstance(), setting, this);
      early.forEach(loop::post);
      loop.start();
      var unused = loop.ended().whenComplete((none, failure) -> stopOn(failure));
      Rendezvous.announce(
          folder, new Rendezvous.Address(epoch, "simulated", sim.masters.indexOf(this)));
      time.every(Wire.BEAT.toMillis(), this, this::beat);
    } catch (IOException e) {
      stopOn(e);
    }
  }

  /** Losing the journal is a master's only good reason to stop. */
  private void stopOn(Throwable failure) {
    if (!(failure instanceof IOException) || failure instanceof HistoryException) {
      sim.checker.fail(failure);
    }
    die();
  }

  private void soon(Runnable step) {
    time.after(time.between(0, 2), this, step);
  }

  private void beat() {
    loop.tick();
    lines.removeIf(line -> !line.checkSilence());
    if (sim.trims) {
      sim.archivedJobs().forEach(job -> loop.post(Command.newBuilder().setReleaseJob(job).build()));
    }
    if (time.oneIn(8)) {
      var unused = loop.inspect(Snapshots::take).thenAccept(sim.checker::sawLive);
    }
  }

  boolean isServing() {
    return alive && loop != null;
  }

  boolean isStalled() {
    return loop.isStalled();
  }

  long epoch() {
    return epoch;
  }

  void post(Command command) {
    if (loop == null) {
      early.add(command);
    } else {
      loop.post(command);
    }
  }

  CompletableFuture<String> ask(Command command) {
    return loop.ask(command);
  }

  void accept(SimLine.End line, String worker) {
    lines.add(line);
    Command detach =
        Command.newBuilder().setDetachWorker(DetachWorker.newBuilder().setWorker(worker)).build();
    line.listen(
        message -> {
          ToMaster said = (ToMaster) message;
          Command.Builder command = Command.newBuilder();
          loop.post(
              (said.hasAttach()
                      ? command.setAttachWorker(said.getAttach())
                      : command.setWorkerReport(said.getReport()))
                  .build(),
              line,
              () -> {});
        },
        () -> loop.post(detach, line, () -> {}));
  }

  void die() {
    alive = false;
    lines.forEach(SimLine.End::hangUp);
  }

  @Override
  void beforeStep() {
    if (sim.faults.strikes(Fault.MASTER_CRASH)) {
      die();
    }
  }

  @Override
  public void pause() {
    if (alive && sim.faults.strikes(Fault.MASTER_FREEZE_IN_WRITE)) {
      long millis = time.between(500, 25_000);

      frozenUntil = time.now() + millis;
      time.runFor(millis);
    } else if (alive && sim.faults.strikes(Fault.WRITE_STALL)) {
      time.runFor(time.between(500, 12_000));
    }
    if (alive && sim.faults.strikes(Fault.MASTER_CRASH)) {
      die();
    }
    if (!alive) {
      throw new Timeline.Death();
    }
  }

  @Override
  public boolean tearsWrite() {
    diesInWrite = sim.faults.strikes(Fault.MASTER_CRASH_IN_WRITE);
    return diesInWrite || sim.faults.strikes(Fault.WRITE_ERROR);
  }

  @Override
  public void afterTornWrite() throws IOException {
    if (diesInWrite) {
      die();
      throw new Timeline.Death();
    }
    throw new IOException("the disk failed");
  }

  @Override
  public void provide(List<String> released, List<Backlog.Demand> demand) {
    sim.cluster.update(this, released, demand);
  }

  @Override
  public void archive(MasterLoop.FinishedJob job) {
    if (equals(sim.findMaster())) {
      sim.checker.checkIsKept(job, sim.disk.undisturbed());
    }
    time.after(
        time.between(0, 200),
        this,
        () ->
            loop.post(
                Command.newBuilder()
                    .setRecordArchive(RecordArchive.newBuilder().setJob(job.id()))
                    .build()));
  }

  @Override
  public void publish(List<Event> events) {
    events.forEach(sim.checker::published);
  }
}

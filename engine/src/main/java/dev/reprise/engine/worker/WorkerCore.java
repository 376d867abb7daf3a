package dev.reprise.engine.worker;

import dev.reprise.engine.JobFolder;
import dev.reprise.engine.wire.Peer;
import dev.reprise.engine.wire.Wire;
import dev.reprise.proto.AttachWorker;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Grant;
import dev.reprise.proto.Inputs;
import dev.reprise.proto.Launch;
import dev.reprise.proto.LiveJobs;
import dev.reprise.proto.Orders;
import dev.reprise.proto.ToMaster;
import dev.reprise.proto.WorkerReport;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a worker holds and whom it obeys. It has no thread, clock or socket of its own, so a
 * simulation can supply them.
 */
public final class WorkerCore {
  /** The process around the worker. */
  public interface Host {
    /** A clock that never jumps. */
    long nanoTime();

    /** Starts the attempt, without waiting for it. */
    void run(HeldAttempt attempt);

    JobFolder folderOf(Launch launch);

    default @Nullable Path logFolder() {
      return null;
    }

    /** Of the machine, since the last answer, if that is known. */
    default OptionalDouble idleCores() {
      return OptionalDouble.empty();
    }

    /** Removes what other jobs have left, without waiting for it. */
    void sweep(LiveJobs live);

    /**
     * Ends the process.
     *
     * @param atOnce whether not another instruction of an attempt may run
     */
    void exit(int status, String reason, boolean atOnce);
  }

  /** A message's own hash would load its descriptors, which slows a worker's start. */
  private record Key(AttemptId id) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Key key && id.equals(key.id);
    }

    @Override
    public int hashCode() {
      return id.getTask() * 31 + id.getNumber();
    }
  }

  private final Identity identity;
  private final Host host;
  private final long patienceNanos;
  private final long birth;
  private final Map<Key, HeldAttempt> byId = new LinkedHashMap<>();
  private final Collection<HeldAttempt> held = byId.values();
  private final List<HeldAttempt> unreported = new ArrayList<>();
  private @Nullable Peer master;
  private long highestEpoch;
  private long lastHeard;
  private long lastStamp;
  private long lastLaunch;
  private long lastLaunchOnLine;

  private String retireReason = "";

  /** The worker exits when it has been without a master for as long as its patience. */
  public WorkerCore(Identity identity, Duration patience, Host host) {
    this.identity = identity;
    this.host = host;
    this.patienceNanos = patience.toNanos();
    this.birth = host.nanoTime();
  }

  Host host() {
    return host;
  }

  Identity identity() {
    return identity;
  }

  /** Makes the line the one that is obeyed, unless its master has been replaced. */
  public synchronized void attach(Peer line, long epoch) {
    if (epoch < highestEpoch) {
      line.hangUp();
      return;
    }
    highestEpoch = epoch;
    master = line;
    lastLaunchOnLine = 0;
    line.send(
        ToMaster.newBuilder()
            .setAttach(
                AttachWorker.newBuilder()
                    .setNode(identity.node())
                    .setPool(identity.pool())
                    .setSlots(identity.slots())
                    .setReport(newReport(held)))
            .build());
  }

  public synchronized void detach(Peer line) {
    if (line.equals(master)) {
      master = null;
      lastHeard = now();
    }
  }

  public synchronized void obey(Peer line, Orders orders) {
    if (!line.equals(master)) {
      return;
    }
    if (orders.hasLiveJobs()) {
      host.sweep(orders.getLiveJobs());
    }
    if (orders.getShutDown()) {
      host.exit(
          0,
          "the master has no more use for this worker",
          !held.stream().allMatch(HeldAttempt::hasEnded));
      return;
    }
    for (AttemptId id : orders.getDropsList()) {
      find(id).filter(HeldAttempt::hasEnded).ifPresent(this::drop);
    }
    // Positions grow on one line, but a master after a power cut may use some again.
    long launchedBefore = lastLaunchOnLine;
    for (Launch launch : orders.getLaunchesList()) {
      lastLaunchOnLine = Math.max(lastLaunchOnLine, launch.getPosition());
      lastLaunch = Math.max(lastLaunch, launch.getPosition());
      if (launch.getPosition() > launchedBefore && find(launch.getAttempt()).isEmpty()) {
        HeldAttempt attempt = new HeldAttempt(this, launch);
        byId.put(new Key(launch.getAttempt()), attempt);
        host.run(attempt);
      }
    }
    for (Inputs inputs : orders.getInputsList()) {
      find(inputs.getAttempt())
          .ifPresent(attempt -> inputs.getInputsList().forEach(attempt::receive));
    }
    for (Grant grant : orders.getGrantsList()) {
      long end = grant.getStamp() + TimeUnit.MILLISECONDS.toNanos(grant.getLeaseMillis());
      // A grant that was long on its way may already have been given to another.
      if (nextBeat() < end) {
        find(grant.getAttempt()).ifPresent(attempt -> attempt.grantUntil(end));
      }
    }
  }

  /** To be called once every {@link Wire#BEAT}. */
  public synchronized void beat() {
    long nextBeat = nextBeat();
    if (held.stream().anyMatch(attempt -> attempt.isCommittingAfter(nextBeat))) {
      host.exit(1, "its commit lease has run out", true);
    } else if (master == null && now() - lastHeard > patienceNanos) {
      host.exit(
          1,
          "it has had no master for " + TimeUnit.NANOSECONDS.toSeconds(patienceNanos) + " s",
          true);
    } else {
      report();
    }
  }

  synchronized void report() {
    if (master != null) {
      master.send(ToMaster.newBuilder().setReport(newReport(held)).build());
    }
  }

  /**
   * For an attempt with so many queued behind it. One report tells of many, but early enough for
   * more to come before the queue is empty. It has only the news, since each beat has all.
   */
  synchronized void reportSoon(HeldAttempt ended, int waiting, Appetite appetite) {
    unreported.add(ended);
    if ((waiting == 0 || 2 * unreported.size() >= appetite.count()) && master != null) {
      master.send(
          ToMaster.newBuilder()
              .setReport(newReport(unreported).setMore(appetite.toMessage()))
              .build());
    }
  }

  synchronized void retire(String reason) {
    if (retireReason.isEmpty()) {
      retireReason = reason;
    }
  }

  private WorkerReport.Builder newReport(Collection<HeldAttempt> attempts) {
    lastStamp = Math.max(lastStamp + 1, now());
    WorkerReport.Builder report =
        WorkerReport.newBuilder()
            .setWorker(identity.id())
            .setStamp(lastStamp)
            .setLastLaunch(lastLaunch)
            .setRetireReason(retireReason);
    attempts.forEach(attempt -> report.addAttempts(attempt.toReport()));
    host.idleCores().ifPresent(cores -> report.setIdleCores((float) cores));
    unreported.clear();
    return report;
  }

  private Optional<HeldAttempt> find(AttemptId id) {
    return Optional.ofNullable(byId.get(new Key(id)));
  }

  private void drop(HeldAttempt attempt) {
    byId.remove(new Key(attempt.launch().getAttempt()));
    attempt.drop();
  }

  private long now() {
    return host.nanoTime() - birth;
  }

  private long nextBeat() {
    return now() + Wire.BEAT.toNanos();
  }
}

package dev.reprise.decide;

import static dev.reprise.decide.Scenario.control;
import static dev.reprise.decide.Scenario.maps;
import static dev.reprise.decide.Scenario.reduces;
import static dev.reprise.decide.Scenario.stage;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.reprise.proto.AttachWorker;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptReport;
import dev.reprise.proto.AttemptStarted;
import dev.reprise.proto.Blacklisting;
import dev.reprise.proto.Command;
import dev.reprise.proto.CountNodes;
import dev.reprise.proto.Counter;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.DetachWorker;
import dev.reprise.proto.Edge;
import dev.reprise.proto.Event;
import dev.reprise.proto.Failure;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.KillJob;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.ProposeTwins;
import dev.reprise.proto.RecordArchive;
import dev.reprise.proto.RecordExit;
import dev.reprise.proto.RecordLaunch;
import dev.reprise.proto.RecordNodeLoss;
import dev.reprise.proto.RefusePool;
import dev.reprise.proto.RetireWorker;
import dev.reprise.proto.Snapshot;
import dev.reprise.proto.StageSpec.Role;
import dev.reprise.proto.StartMaster;
import dev.reprise.proto.StopAttempt;
import dev.reprise.proto.Straggler;
import dev.reprise.proto.Tick;
import dev.reprise.proto.WorkerReport;
import dev.reprise.state.Snapshots;
import dev.reprise.state.State;
import dev.reprise.state.Worker;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Random commands, many of them senseless, stale or repeated, against the real rules. */
class ReplayPropertyTest {
  private static final Policy HASTY =
      new Policy(500, 1_000, 3_000, 9_000, 9_000, 3_000, 3_000, 6_000, 2_000, null);

  @Test
  void replayedStateEqualsLiveStateAfterEveryEvent() {
    Set<Event.KindCase> seen = EnumSet.of(Event.KindCase.KIND_NOT_SET);
    for (long seed = 1; seed <= 300; seed++) {
      try {
        new Run(seed, seen).play();
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError("seed " + seed + " failed", e);
      }
    }
    assertThat(seen).containsExactlyInAnyOrder(Event.KindCase.values());
  }

  private static final class Run {
    private final Random random;
    private final Set<Event.KindCase> seen;
    private final State live = new State();
    private final State replayed = new State();
    private final List<AttemptStarted> started = new ArrayList<>();
    private Snapshot before = Snapshots.take(live);

    Run(long seed, Set<Event.KindCase> seen) {
      this.random = new Random(seed);
      this.seen = seen;
    }

    void play() {
      long now = 0;
      Policy policy =
          random.nextBoolean()
              ? HASTY
              : HASTY.withSharing(new Sharing(PoolSpec.getDefaultInstance(), 1, 3, 2), 3_000);
      for (int step = 0; step < 200; step++) {
        // The wall clock may run backwards; event time may not.
        now += random.nextInt(-200, 900);
        Command command = nextCommand().build();
        for (int copies = random.nextInt(4) == 0 ? 2 : 1; copies > 0; copies--) {
          Decider.decide(live, command, policy, now, this::compare);
          assertThat(Snapshots.take(live))
              .as("nothing but events changes the state")
              .isEqualTo(before);
        }
      }
    }

    /** Both from the start, and from a snapshot taken just before the event. */
    private void compare(Event event) {
      Snapshot expected = Snapshots.take(live);
      try {
        Event stored = Event.parseFrom(event.toByteArray());
        State restored = Snapshots.restore(Snapshot.parseFrom(before.toByteArray()));
        for (State state : List.of(replayed, restored)) {
          state.apply(stored);
          assertThat(Snapshots.take(state)).isEqualTo(expected);
          assertThat(Backlog.demand(state)).isEqualTo(Backlog.demand(live));
        }
      } catch (InvalidProtocolBufferException e) {
        throw new AssertionError(e);
      }
      before = expected;
      seen.add(event.getKindCase());
      if (event.hasAttemptStarted()) {
        started.add(event.getAttemptStarted());
      }
    }

    private Command.Builder nextCommand() {
      Command.Builder command = Command.newBuilder();
      String job = "job" + random.nextInt(2);
      String worker = "w" + random.nextInt(5);
      String node = "node" + random.nextInt(2);
      int choice = random.nextInt(200);
      if (choice < 10) {
        return command.setSubmitJob(
            nextJob().toBuilder()
                .setId(job)
                .setForgoesRecovery(random.nextInt(5) == 0)
                .setBlacklisting(
                    Blacklisting.newBuilder().setFailures(2).setSuspendedAtPercent(50)));
      } else if (choice < 45) {
        return command.setTick(Tick.getDefaultInstance());
      } else if (choice < 70) {
        return command.setAttachWorker(
            AttachWorker.newBuilder()
                .setNode(node)
                .setPool(Scenario.POOL)
                .setSlots(1 + random.nextInt(2))
                .setReport(report(worker)));
      } else if (choice < 85) {
        return command.setRecordExit(
            RecordExit.newBuilder()
                .setWorker(worker)
                .setProvesDeath(random.nextBoolean())
                .setBlamesAttempts(random.nextBoolean()));
      }
      return switch (choice) {
        case 85, 86 -> command.setStartMaster(StartMaster.getDefaultInstance());
        case 87 -> command.setKillJob(KillJob.newBuilder().setJob(job).setReason("at random"));
        case 88, 89, 90 -> command.setRecordArchive(RecordArchive.newBuilder().setJob(job));
        case 91, 92 ->
            command.setRecordLaunch(
                RecordLaunch.newBuilder()
                    .setWorker(worker)
                    .setPool(random.nextBoolean() ? Scenario.POOL : ""));
        case 93, 94 -> command.setDetachWorker(DetachWorker.newBuilder().setWorker(worker));
        case 95, 96, 97 -> command.setRecordNodeLoss(RecordNodeLoss.newBuilder().setNode(node));
        case 98 ->
            command.setRefusePool(
                RefusePool.newBuilder().setPool(Scenario.POOL).setReason("at random"));
        case 99 -> command.setCountNodes(CountNodes.newBuilder().setNodes(random.nextInt(5)));
        case 100, 101 -> command.setRetireWorker(RetireWorker.newBuilder().setWorker(worker));
        case 102, 103 ->
            command.setStopAttempt(
                StopAttempt.newBuilder()
                    .setAttempt(recentAttempt())
                    .setFails(random.nextBoolean()));
        case 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115 ->
            command.setProposeTwins(nextProposal());
        case 116, 117, 118 -> command.setReleaseJob(job);
        case 119, 120, 121 -> command.setForgetJob(job);
        default -> command.setWorkerReport(report(worker));
      };
    }

    private ProposeTwins.Builder nextProposal() {
      AttemptId attempt = recentAttempt();
      ProposeTwins.Builder proposal =
          ProposeTwins.newBuilder().setJob(attempt.getJob()).setStage(attempt.getStage());
      return random.nextInt(4) == 0
          ? proposal.addHopeless(attempt)
          : proposal.addStragglers(Straggler.newBuilder().setAttempt(attempt));
    }

    private AttemptId recentAttempt() {
      return started.isEmpty()
          ? AttemptId.getDefaultInstance()
          : started.get(Math.max(0, started.size() - 1 - random.nextInt(3))).getAttempt();
    }

    private JobSpec nextJob() {
      return Scenario.job(
          control(Role.SETUP),
          Scenario.speculating(maps(random.nextInt(4)))
              .setMaxAttempts(3)
              .setToleratedFailures(random.nextInt(2))
              .setTimeoutMillis(8_000)
              .setCleansUp(true),
          Scenario.speculating(reduces(2, random.nextInt(3))).setRunningLimit(random.nextInt(3)),
          stage("last", 2)
              .addInputs(
                  Edge.newBuilder()
                      .setFrom("reduce")
                      .setKind(Edge.Kind.ONE_TO_ONE)
                      .setReadsNodeData(true)),
          control(Role.COMMIT),
          control(Role.ABORT));
    }

    /** Mostly about what the worker holds, and sometimes about any attempt there has ever been. */
    private WorkerReport report(String id) {
      WorkerReport.Builder report =
          WorkerReport.newBuilder()
              .setWorker(id)
              .setLastLaunch(random.nextLong(2 * live.position() + 1));
      Worker worker = live.workers().get(id);
      if (!started.isEmpty() && random.nextInt(12) == 0) {
        report.addAttempts(newsOf(anyAttempt()));
      } else if (worker != null) {
        worker.attempts().forEach(attempt -> report.addAttempts(newsOf(attempt.id())));
      }
      return report.build();
    }

    private AttemptId anyAttempt() {
      return started.get(random.nextInt(started.size())).getAttempt();
    }

    private AttemptReport.Builder newsOf(AttemptId attempt) {
      AttemptReport.Builder news =
          AttemptReport.newBuilder()
              .setAttempt(attempt)
              .setBeats(random.nextInt(50))
              .setProgress(random.nextInt(9) == 0 ? Float.NaN : 2 * random.nextFloat())
              .addCounters(
                  Counter.newBuilder()
                      .setName(CounterName.newBuilder().setName("c" + random.nextInt(3)))
                      .setValue(random.nextInt()));
      return switch (random.nextInt(12)) {
        case 0 ->
            news.setFailure(
                Failure.newBuilder()
                    .setReason("at random")
                    .setForbidsRetry(random.nextInt(5) == 0));
        case 1, 2 -> news.setWantsCommit(true);
        case 3 -> news.addUnreadable(anyAttempt());
        case 4, 5 -> news;
        default -> news.setResult(ByteString.copyFromUtf8("r" + random.nextInt(3)));
      };
    }
  }
}

package dev.reprise.decide;

import static java.util.Objects.requireNonNull;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Estimate;
import dev.reprise.proto.Event;
import dev.reprise.proto.ProposeTwins;
import dev.reprise.proto.SpeculationSpec;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.Straggler;
import dev.reprise.proto.TwinQueued;
import dev.reprise.proto.TwinWithdrawn;
import dev.reprise.state.Attempt;
import dev.reprise.state.Job;
import dev.reprise.state.Stage;
import dev.reprise.state.State;
import dev.reprise.state.Worker;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Second attempts beside stragglers. A proposal may be stale, so all is checked again here. */
public record Twins(Decision decision) {
  /** Why a twin is killed at its policy's wish. Histories hold these words, so they must stay. */
  public static final String HOPELESS = "it is as slow as the attempt that it was to overtake";

  private static final long PATIENCE_MILLIS = 5_000;

  /** How many more twins the stage's caps allow, beyond those that are running. */
  public static int room(Stage stage) {
    int twins = stage.runningTwins();
    return room(stage.spec(), stage.runningAttempts() - twins, twins);
  }

  public static int room(StageSpec stage, int runningTasks, int twins) {
    SpeculationSpec spec = stage.getSpeculation();
    double cap =
        Math.max(
            spec.getCap(),
            Math.max(
                spec.getCapOfAllTasks() * stage.getTasks(),
                spec.getCapOfRunningTasks() * runningTasks));
    return Math.max(0, (int) cap - twins);
  }

  void propose(ProposeTwins proposal) {
    Job job = decision.state().job(proposal.getJob());
    Stage stage = job == null ? null : job.stage(proposal.getStage());
    if (stage == null || !stage.speculates() || stage.job().hasVerdict()) {
      return;
    }
    for (AttemptId id : proposal.getHopelessList()) {
      Attempt twin = decision.state().attempt(id);
      if (twin != null
          && twin.isRunning()
          && !twin.isCleanup()
          && !twin.holdsGrant()
          && twin.task().runningAttempts() > 1) {
        new AttemptRules(decision).interrupt(twin, false, HOPELESS);
      }
    }
    Map<Attempt, Estimate> wanted = new LinkedHashMap<>();
    int room = room(stage);
    for (Straggler straggler : proposal.getStragglersList()) {
      Attempt attempt = decision.state().attempt(straggler.getAttempt());
      if (attempt != null
          && attempt.stage().equals(stage)
          && mayHaveTwin(attempt)
          && wanted.size() < room) {
        wanted.put(attempt, straggler.getEstimate());
      }
    }
    for (Attempt queued : stage.stragglers()) {
      if (wanted.remove(queued) == null) {
        decision.emit(
            Event.newBuilder()
                .setTwinWithdrawn(TwinWithdrawn.newBuilder().setAttempt(queued.id())));
      }
    }
    wanted.forEach(
        (attempt, estimate) ->
            decision.emit(
                Event.newBuilder()
                    .setTwinQueued(
                        TwinQueued.newBuilder().setAttempt(attempt.id()).setEstimate(estimate))));
  }

  private static boolean mayHaveTwin(Attempt attempt) {
    return attempt.isRunning()
        && !attempt.isCleanup()
        && attempt.task().grantHolder() == null
        && attempt.task().runningAttempts() == 1;
  }

  /** The stragglers whose twins could start now, given workers; the most valuable comes first. */
  static List<Attempt> startable(Stage stage) {
    if (stage.stragglers().isEmpty() || stage.job().hasVerdict()) {
      return List.of();
    }
    int limit = stage.spec().getRunningLimit();
    return stage.stragglers().stream()
        .sorted(Comparator.comparingLong(Twins::loss))
        .limit(
            limit <= 0
                ? Long.MAX_VALUE
                : Math.max(0, limit - stage.runningAttempts() - stage.readyCount()))
        .toList();
  }

  private static long loss(Attempt straggler) {
    Estimate estimate = requireNonNull(straggler.queuedTwin());
    return estimate.getReplacementMillis() - estimate.getRemainingMillis();
  }

  /**
   * Whether the twin must go to another node. It settles for its straggler's own when no other has
   * had room for a while, if the straggler is stalled or no peer elsewhere is going to make room.
   */
  static boolean shunsOwnNode(Attempt straggler, State state) {
    if (state.clusterNodes() <= 1) {
      return false;
    }
    Stage stage = straggler.stage();
    return state.activeTime() - straggler.twinQueuedAt() < PATIENCE_MILLIS
        || !state.workers().pool(stage.spec().getPool()).starting().isEmpty()
        || (requireNonNull(straggler.queuedTwin()).getRate() > 0
            && stage.attempts().stream()
                .anyMatch(peer -> peer.isRunning() && !peer.node().equals(straggler.node())));
  }

  /** Rather not on any straggler's node. */
  static @Nullable Worker workerFor(Attempt straggler, State state) {
    boolean shunsOwn = shunsOwnNode(straggler, state);

    Collection<Worker> free = state.workers().pool(straggler.stage().spec().getPool()).free();
    Set<String> suspect =
        straggler.stage().stragglers().stream().map(Attempt::node).collect(Collectors.toSet());
    Set<String> shunned = Blacklist.of(straggler.stage().job(), state);
    return free.stream()
        .filter(worker -> !shunned.contains(worker.node()))
        .filter(
            worker ->
                !worker.id().equals(straggler.worker())
                    && !(shunsOwn && worker.node().equals(straggler.node())))
        .min(Comparator.comparing(worker -> suspect.contains(worker.node())))
        .orElse(null);
  }
}

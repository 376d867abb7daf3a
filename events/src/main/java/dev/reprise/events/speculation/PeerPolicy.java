package dev.reprise.events.speculation;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Estimate;
import dev.reprise.proto.Pace;
import dev.reprise.proto.Runtimes;
import dev.reprise.proto.Straggler;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The default. It measures a task against its peers that have finished or are further on, since
 * only they have been through what it is doing now. It is a straggler if it is much slower than
 * they were at their slowest, or has stood still much longer than they ever did, allowing for its
 * size.
 */
public final class PeerPolicy implements SpeculationPolicy {
  public static final String NAME = "reprise";

  /** How much worse than its peers a task may be. */
  private static final double TOLERANCE = 2;

  /** The share of the other tasks that must be ahead, so that a few quick ones prove nothing. */
  private static final double QUORUM = 1 / 3.0;

  /** A twin must promise to gain this much, since it may have to start cold. */
  private static final long MARGIN_MILLIS = 2_000;

  private static final long LEAST_STALL_MILLIS = 5_000;

  /** Sums over the peers that are ahead. */
  private static final class Peers {
    int count;
    double millis;
    double pause;
    double slowest;
    double size;

    Peers(Runtimes succeeded) {
      count = succeeded.getCount();
      millis = (double) succeeded.getWorkingMillis();
      pause = (double) succeeded.getLongestPauseMillis();
      slowest = (double) succeeded.getSlowestMillis();
      size = succeeded.getSize();
    }

    void add(Observation task, long now) {
      Pace pace = task.pace();
      double whole = (pace.getAdvancedAt() - pace.getWorkingSince()) / (double) task.progress();
      count++;
      millis += Math.max((double) (now - pace.getWorkingSince()), whole);
      pause += (double) Math.max(pace.getLongestPauseMillis(), now - pace.getAdvancedAt());
      // Its present rate too, since its average may rest on one early leap.
      slowest +=
          Math.max(
              (double) pace.getSlowestMillis(),
              Math.max(whole, task.rate() > 0 ? 1 / task.rate() : 0));
      size += (double) pace.getSize();
    }

    /**
     * Turns a sum into what this task should need. No less for a small one, which has fixed costs
     * too.
     */
    double shareOf(Observation task) {
      return Math.max(1.0 / count, size > 0 ? task.pace().getSize() / size : 0);
    }

    double millisFor(Observation task) {
      return shareOf(task) * millis;
    }

    boolean findSlow(Observation task) {
      return task.rate() * TOLERANCE * shareOf(task) * Math.max(slowest, millis) < 1;
    }

    boolean findStalled(Observation task, long now) {
      // A long task is not repeated for a hiccup.
      double least =
          Math.max(LEAST_STALL_MILLIS, Math.min(Trail.LONGEST_MILLIS, millisFor(task) / 10));
      return now - task.pace().getAdvancedAt() > Math.max(least, TOLERANCE * shareOf(task) * pause);
    }
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Judge newJudge() {
    return window -> Optional.of(assess(window));
  }

  private static Assessment assess(StageWindow window) {
    List<Observation> tasks = new ArrayList<>(window.running());
    tasks.sort((left, right) -> Float.compare(right.progress(), left.progress()));
    Peers ahead = new Peers(window.succeeded());
    double quorum = Math.max(1, QUORUM * (ahead.count + tasks.size() - 1));
    List<Judgement> judgements = new ArrayList<>(tasks.size());
    List<AttemptId> hopeless = new ArrayList<>();
    int next = 0;
    for (Observation task : tasks) {
      for (; tasks.get(next).progress() > task.progress(); next++) {
        Judgement peer = judgements.get(next);
        // One straggler is no excuse for another.
        if (peer.verdict() == Verdict.ON_SCHEDULE
            || peer.verdict() == Verdict.TOO_NEW
            || peer.verdict() == Verdict.PROGRESS_IS_GOOD) {
          ahead.add(peer.task(), window.now());
        }
      }
      judgements.add(judge(task, window, ahead, quorum));
      Observation twin = task.twin();
      if (twin != null && ahead.count >= quorum && isHopeless(twin, task, window.now(), ahead)) {
        hopeless.add(twin.attempt());
      }
    }
    List<Straggler> wanted =
        judgements.stream()
            .filter(judgement -> judgement.verdict() == Verdict.SPECULATE)
            .sorted(Comparator.comparingLong(Judgement::value).reversed())
            .limit(window.room())
            .map(Assessment::stragglerOf)
            .toList();
    return new Assessment(window, judgements, wanted, hopeless);
  }

  private static Judgement judge(Observation task, StageWindow window, Peers ahead, double quorum) {
    if (task.twin() != null) {
      return Judgement.of(task, Verdict.ALREADY_SPECULATING);
    }
    if (window.awaitsInput()) {
      return Judgement.of(task, Verdict.NOT_RUNNING);
    }
    if (task.isCommitting()) {
      return Judgement.of(task, Verdict.PROGRESS_IS_GOOD);
    }
    if (task.isUnheard() || window.now() - task.pace().getWorkingSince() < Trail.SHORTEST_MILLIS) {
      return Judgement.of(task, Verdict.TOO_NEW);
    }
    return ahead.count < quorum
        ? Judgement.of(task, Verdict.ON_SCHEDULE)
        : compare(task, window.now(), ahead);
  }

  /** A twin that is as slow shows that the task is harder than its size says. */
  private static boolean isHopeless(Observation twin, Observation task, long now, Peers ahead) {
    return ahead.findSlow(twin)
        && twin.progress() < task.progress()
        && twin.rate() < 1.5 * task.rate()
        && !ahead.findStalled(task, now);
  }

  private static Judgement compare(Observation task, long now, Peers ahead) {
    double replacement = ahead.millisFor(task);
    long pause = now - task.pace().getAdvancedAt();
    boolean isStalled = ahead.findStalled(task, now);
    boolean isSlow = !task.hadTwin() && ahead.findSlow(task);

    if (!isStalled && !isSlow) {
      return Judgement.of(task, Verdict.ON_SCHEDULE);
    }
    // Nothing says when a stalled attempt will go on; the longest stall is taken for the worst.
    double remaining =
        isStalled ? 2 * replacement + pause : (1 - task.progress()) / task.rate() - pause;
    if (remaining < replacement + MARGIN_MILLIS) {
      return Judgement.of(task, Verdict.TOO_LATE_TO_SPECULATE);
    }
    String reason =
        isStalled
            ? "it has stood still for " + pause / 1_000 + " s"
            : "it is "
                + Math.round(1 / (task.rate() * Math.max(1, replacement)))
                + " times slower than its peers";
    return new Judgement(
        task,
        Verdict.SPECULATE,
        Estimate.newBuilder()
            .setPolicy(NAME)
            .setReason(reason)
            .setRemainingMillis((long) remaining)
            .setReplacementMillis((long) replacement)
            .setProgress(task.progress())
            .setRate(isStalled ? 0 : (float) (1_000 * task.rate()))
            .setPeers(ahead.count)
            .build());
  }
}

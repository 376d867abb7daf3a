package dev.reprise.bench.speculation;

import java.util.HashSet;
import java.util.Set;
import java.util.SplittableRandom;

/** A cluster and a job, drawn from a seed. An attempt behaves the same under every policy. */
final class Scenario {
  /**
   * How one attempt goes.
   *
   * @param firstPhase the share of its time that it needs for two thirds of its progress
   * @param pauseAt the share of its work after which it pauses, as for a spill or a collection
   * @param stopAt likewise for its trouble; above 1 if it has none
   */
  record Course(
      double millis,
      double firstPhase,
      double pauseAt,
      double pauseMillis,
      double stopAt,
      double stopMillis,
      boolean fallsSilent) {
    /** The share of its work that is done after this time. */
    double workAfter(long elapsed) {
      double working = elapsed;
      boolean pausesFirst = pauseAt < stopAt;
      working =
          without(working, pausesFirst ? pauseAt : stopAt, pausesFirst ? pauseMillis : stopMillis);
      working =
          without(working, pausesFirst ? stopAt : pauseAt, pausesFirst ? stopMillis : pauseMillis);
      return Math.min(1, working / millis);
    }

    private double without(double time, double at, double length) {
      return time <= at * millis ? time : Math.max(at * millis, time - length);
    }

    float progressAt(double work) {
      return (float)
          (work < firstPhase
              ? work / firstPhase * 2 / 3
              : (2 + (work - firstPhase) / (1 - firstPhase)) / 3);
    }
  }

  final int nodes;
  final int slotsPerNode;
  final int tasks;
  final long seed;
  private final Trouble trouble;
  private final double taskMillis;
  private final double firstPhase;
  private final double slowdown;
  private final double[] weights;
  private final Set<Integer> victims = new HashSet<>();

  Scenario(long seed, Trouble trouble) {
    this.seed = seed;
    this.trouble = trouble;
    SplittableRandom random = new SplittableRandom(seed);
    nodes = random.nextInt(4, 13);
    slotsPerNode = random.nextInt(2, 5);
    tasks = (int) (nodes * slotsPerNode * random.nextDouble(0.6, 3.5));
    taskMillis = 20_000 * Math.pow(9, random.nextDouble());
    firstPhase = random.nextDouble(0.6, 0.9);
    slowdown = random.nextDouble(3, 10);
    weights = new double[tasks];
    for (int task = 0; task < tasks; task++) {
      double skew = random.nextDouble(3, 10);
      boolean isHeavy =
          random.nextInt(10) == 0
              && (trouble == Trouble.SKEWED_INPUT || trouble == Trouble.HIDDEN_SKEW);
      weights[task] = random.nextDouble(0.9, 1.1) * (isHeavy ? skew : 1);
    }
    random.ints(random.nextInt(1, 4), 0, tasks).forEach(victims::add);
  }

  /** The same without its stragglers. A big task is not one, so skew stays. */
  Scenario healthy() {
    return trouble == Trouble.SKEWED_INPUT || trouble == Trouble.HIDDEN_SKEW
        ? this
        : new Scenario(seed, Trouble.NO_STRAGGLER);
  }

  boolean hasNode(int node) {
    return node > 0 || trouble != Trouble.ABSENT_NODE;
  }

  long sizeOf(int task) {
    return (long) (1e8 * (trouble == Trouble.HIDDEN_SKEW ? 1 : weights[task]));
  }

  Course courseOf(int task, int attempt, int node) {
    SplittableRandom random = new SplittableRandom((seed * 10_000 + task) * 100 + attempt);
    double millis =
        taskMillis
            * weights[task]
            * Math.exp(0.1 * random.nextGaussian())
            * (trouble == Trouble.SLOW_NODE && node == 0 ? slowdown : 1);
    double pauseAt = random.nextDouble();
    double pauseMillis = random.nextDouble(2_500);
    boolean isVictim = attempt == 0 && victims.contains(task);
    if (isVictim && trouble == Trouble.LATE_STALL) {
      return new Course(
          millis,
          firstPhase,
          pauseAt,
          pauseMillis,
          random.nextDouble(0.7, 0.98),
          taskMillis * random.nextDouble(5, 20),
          false);
    }
    if (isVictim && trouble == Trouble.SILENT_ATTEMPT) {
      return new Course(
          millis,
          firstPhase,
          pauseAt,
          pauseMillis,
          random.nextDouble(0.1, 0.9),
          Double.POSITIVE_INFINITY,
          true);
    }
    return new Course(millis, firstPhase, pauseAt, pauseMillis, 2, 0, false);
  }
}

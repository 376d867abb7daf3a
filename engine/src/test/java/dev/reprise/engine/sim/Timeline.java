package dev.reprise.engine.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** Virtual time, and every step of every process in one order that the seed decides. */
final class Timeline {
  /** Unwinds a process that died in the middle of a step. */
  static final class Death extends Error {
    private static final long serialVersionUID = 1;

    Death() {
      super(null, null, false, false);
    }
  }

  /** A process. Its steps are dropped once it is dead, and held back while it is frozen. */
  static class Actor {
    boolean alive = true;
    long frozenUntil;

    /** Called before each of its steps, and again before each that was held back. */
    void beforeStep() {}
  }

  private record Step(long time, long order, Actor actor, Runnable action) {}

  final Actor world = new Actor();
  private final PriorityQueue<Step> steps =
      new PriorityQueue<>(Comparator.comparingLong(Step::time).thenComparingLong(Step::order));
  private final SplittableRandom random;
  private long now;
  private long order;

  Timeline(long seed) {
    random = new SplittableRandom(seed);
  }

  long now() {
    return now;
  }

  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  boolean oneIn(int odds) {
    return random.nextInt(odds) == 0;
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  void after(long millis, Actor actor, Runnable action) {
    steps.add(new Step(now + millis, order++, actor, action));
  }

  void every(long millis, Actor actor, Runnable action) {
    after(
        millis,
        actor,
        () -> {
          every(millis, actor, action);
          action.run();
        });
  }

  boolean isFrozen(Actor actor) {
    return actor.frozenUntil > now;
  }

  /** Lets the rest of the world go on. Called from inside a step, it stops that step half-way. */
  void runFor(long millis) {
    long end = now + millis;
    runUntil(() -> false, end);
    now = Math.max(now, end);
  }

  void runUntil(BooleanSupplier done, long deadline) {
    while (!steps.isEmpty() && steps.peek().time() <= deadline && !done.getAsBoolean()) {
      Step step = steps.poll();
      now = Math.max(now, step.time());
      Actor actor = step.actor();
      if (actor.alive && isFrozen(actor)) {

        steps.add(new Step(actor.frozenUntil, order++, actor, step.action()));
      } else if (actor.alive) {
        run(step);
      }
    }
  }

  private static void run(Step step) {
    try {
      step.actor().beforeStep();
      if (step.actor().alive) {
        step.action().run();
      }
    } catch (Death e) {
      assertThat(step.actor().alive).isFalse();
    }
  }
}

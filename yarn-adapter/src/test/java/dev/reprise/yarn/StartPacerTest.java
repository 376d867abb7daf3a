package dev.reprise.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StartPacerTest {
  private static final long POOL = 1;

  private final List<String> launched = new ArrayList<>();
  private long now;
  private final StartPacer pacer = new StartPacer(2, () -> now);

  @Test
  void eachWorkerThatIsUpLetsOneMoreStartAtATime() {
    queue("node", "a", "b", "c", "d", "e");
    assertThat(launched).containsExactly("a");
    settle("a");
    assertThat(launched).containsExactly("a", "b");
    settle("b");
    assertThat(launched).containsExactly("a", "b", "c", "d");
  }

  @Test
  void aJobWithNoMoreTasksThanCoresGetsItsWorkersAtOnce() {
    pacer.wanted(2);
    Stream.of("a", "b")
        .forEach(worker -> pacer.add(worker, "node", POOL, () -> launched.add(worker)));
    pacer.launchDue();

    assertThat(launched).containsExactly("a", "b");
  }

  @Test
  void theLastTasksOfALargerJobDoNot() {
    queue("node", "a", "b");
    pacer.wanted(2);
    pacer.launchDue();

    assertThat(launched).containsExactly("a");
  }

  @Test
  void nodesDoNotWaitForEachOther() {
    queue("one", "a", "b");
    queue("two", "c", "d");

    assertThat(launched).containsExactly("a", "c");
  }

  @Test
  void aWorkerThatHangsHoldsTheNextUpOnlyBriefly() {
    queue("node", "a", "b");
    now += TimeUnit.SECONDS.toNanos(5);
    pacer.launchDue();

    assertThat(launched).containsExactly("a", "b");
  }

  @Test
  void aWorkerThatIsNoLongerWantedTakesNoTurn() {
    pacer.add("unwanted", "node", POOL, () -> false);
    queue("node", "a");

    assertThat(launched).containsExactly("a");
  }

  @Test
  void shortTasksOnABusyNodeGetAnotherWorkerOnlyWhenACoreIsIdle() {
    queue("node", "a", "b", "c");
    pacer.attached("a");
    for (int attempt = 1; attempt <= 20; attempt++) {
      measure("a", attempt, 0.1);
      pass(300);
    }
    assertThat(launched).containsExactly("a");

    measure("a", 21, 0.9);
    assertThat(launched).containsExactly("a", "b");
  }

  @Test
  void oneIdleCoreIsUsedOnlyOnceTheTasksHaveLastedAsLongAsAStartCosts() {
    queue("node", "a", "b");
    pacer.attached("a");
    for (int attempt = 1; attempt <= 9; attempt++) {
      measure("a", attempt, 0.9);
      pass(300);
    }
    assertThat(launched).containsExactly("a");

    pass(300);
    assertThat(launched).containsExactly("a", "b");
  }

  @Test
  void longTasksGetAWorkerForEachCoreSoonAndTheRestLater() {
    queue("node", "a", "b", "c");
    pacer.attached("a");
    pass(1_500);
    pacer.attached("b");
    pass(4_000);
    assertThat(launched).containsExactly("a", "b");

    pass(1_000);
    assertThat(launched).containsExactly("a", "b", "c");
  }

  @Test
  void aBusyNodeHoldsUpNoOtherPoolAndNobodyForLong() {
    queue("node", "a", "b");
    pacer.add("other", "node", POOL + 1, () -> launched.add("other"));
    pacer.attached("a");
    measure("a", 1, 0);
    assertThat(launched).containsExactly("a", "other");

    for (int attempt = 2; attempt <= 121; attempt++) {
      measure("a", attempt, 0);
      pass(500);
    }
    assertThat(launched).containsExactly("a", "other", "b");
  }

  private void queue(String node, String... workers) {
    pacer.wanted(100);
    Stream.of(workers).forEach(worker -> pacer.add(worker, node, POOL, () -> launched.add(worker)));
    pacer.launchDue();
  }

  /** The worker comes up, on a node with cores to spare. */
  private void settle(String worker) {
    pacer.attached(worker);
    measure(worker, 0, 4);
  }

  private void measure(String worker, long lastLaunch, double idleCores) {
    pacer.measured(worker, lastLaunch, idleCores);
    pacer.launchDue();
  }

  private void pass(long millis) {
    now += TimeUnit.MILLISECONDS.toNanos(millis);
    pacer.launchDue();
  }
}

package dev.reprise.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StartPacerTest {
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
    pacer.add("unwanted", "node", () -> false);
    queue("node", "a");

    assertThat(launched).containsExactly("a");
  }

  private void queue(String node, String... workers) {
    Stream.of(workers).forEach(worker -> pacer.add(worker, node, () -> launched.add(worker)));
    pacer.launchDue();
  }

  private void settle(String worker) {
    pacer.settled(worker);
    pacer.launchDue();
  }
}

package dev.reprise.mapreduce.shuffle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Input;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FetchQueueTest {

  private final List<AttemptId> givenUp = new ArrayList<>();
  private long seconds;
  private final FetchQueue queue =
      new FetchQueue(
          3, "here", Duration.ofSeconds(10), givenUp::add, () -> TimeUnit.SECONDS.toNanos(seconds));

  private static Input output(int map, int attempt, String node) {
    return Input.newBuilder()
        .setProducer(AttemptId.newBuilder().setStage("map").setTask(map).setNumber(attempt))
        .setNode(node)
        .build();
  }

  private void failNext(boolean wholeNode) {
    FetchQueue.Round round = queue.poll();
    queue.failed(round, wholeNode, new IOException("refused"));
    queue.release(round);
  }

  @Test
  void eachMapCountsOnceWhateverIsHeardOfIt() throws Exception {
    List<String> commits = new ArrayList<>();
    queue.hear(output(0, 0, "a"));
    queue.hear(output(0, 0, "a"));
    assertThat(queue.poll().inputs()).containsExactly(output(0, 0, "a"));
    queue.hear(output(0, 1, "b"));

    assertThat(queue.copied(output(0, 0, "a"), () -> commits.add("first"))).isTrue();
    assertThat(queue.copied(output(0, 1, "b"), () -> commits.add("second"))).isFalse();
    queue.hear(output(0, 1, "b").toBuilder().setState(Input.State.SKIPPED).build());

    assertThat(commits).containsExactly("first");
    assertThat(queue.finished()).isOne();
    assertThat(queue.poll()).isNull();
  }

  @Test
  void skippedMapsAreNotWaitedFor() throws Exception {
    IntStream.range(0, 3)
        .forEach(
            map ->
                queue.hear(output(map, 0, "").toBuilder().setState(Input.State.SKIPPED).build()));

    assertThat(queue.awaitAll(Duration.ZERO)).isTrue();
  }

  @Test
  void aLostOutputIsNotFetchedUntilItIsMadeAgain() {
    queue.hear(output(0, 0, "a"));
    queue.hear(output(0, 0, "").toBuilder().setState(Input.State.LOST).build());
    assertThat(queue.poll()).isNull();

    queue.hear(output(0, 1, "b"));

    assertThat(queue.poll()).isEqualTo(new FetchQueue.Round("b", List.of(output(0, 1, "b"))));
  }

  @Test
  void oneBadOutputIsGivenUpAloneAndOnlyAfterThePatience() throws IOException {
    queue.hear(output(0, 0, "a"));
    queue.hear(output(1, 0, "a"));
    failNext(false);
    seconds = 9;
    failNext(false);
    assertThat(givenUp).isEmpty();
    FetchQueue.Round good = queue.poll();
    assertThat(good.inputs()).containsExactly(output(1, 0, "a"));
    queue.copied(output(1, 0, "a"), () -> {});
    queue.release(good);

    seconds = 10;
    failNext(false);

    assertThat(givenUp).containsExactly(output(0, 0, "a").getProducer());
  }

  @Test
  void anOutputThatIsMissingFromTheOwnDiskIsGivenUpAtOnce() {
    queue.hear(output(0, 0, "here"));

    queue.failed(queue.poll(), false, new NoSuchFileException("file.out"));

    assertThat(givenUp).containsExactly(output(0, 0, "here").getProducer());
  }

  @Test
  void aNodeThatDoesNotAnswerLosesAllItsOutputsAtOnce() {
    queue.hear(output(0, 0, "a"));
    queue.hear(output(1, 0, "a"));
    failNext(true);
    seconds = 10;

    failNext(true);

    assertThat(givenUp).extracting(AttemptId::getTask).containsExactly(0, 1);
  }

  @Test
  void aReducerThatReachesNoNodeBlamesItself() {
    IntStream.range(0, 3).forEach(map -> queue.hear(output(map, 0, "node" + map)));
    for (long time : List.of(0L, 10L)) {
      seconds = time;
      IntStream.range(0, 3).forEach(map -> failNext(true));
    }

    assertThatThrownBy(queue::checkNotAborted)
        .cause()
        .hasMessageStartingWith("this reducer can fetch from none of");
  }
}

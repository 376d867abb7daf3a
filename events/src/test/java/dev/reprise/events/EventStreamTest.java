package dev.reprise.events;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.proto.Event;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

class EventStreamTest {
  private final List<Event> stored = new ArrayList<>();
  private final List<Long> storageReads = new ArrayList<>();

  private List<Event> store(int count) {
    IntStream.range(0, count)
        .forEach(index -> stored.add(Event.newBuilder().setPosition(stored.size() + 1).build()));
    return List.copyOf(stored.subList(stored.size() - count, stored.size()));
  }

  private Flux<Long> positions(EventStream stream, long after) {
    EventStream.Storage storage =
        (position, last) -> {
          storageReads.add(position);
          return EventCursor.of(List.copyOf(stored).stream().skip(position));
        };
    return stream
        .after(after, storage, Schedulers.immediate())
        .concatMapIterable(page -> page, 1)
        .map(Event::getPosition);
  }

  @Test
  void aSubscriberCatchesUpFromStorageAndThenFollowsFromMemory() {
    store(3);
    EventStream stream = new EventStream(3, 8, 8);

    StepVerifier.create(positions(stream, 1))
        .expectNext(2L, 3L)
        .then(() -> stream.publish(store(2)))
        .expectNext(4L, 5L)
        .then(() -> stream.end(null))
        .verifyComplete();
    assertThat(storageReads).containsExactly(1L);
  }

  @Test
  void whatIsStoredButNotYetPublishedIsNotShown() {
    store(3);
    EventStream stream = new EventStream(2, 8, 8);
    stream.end(null);

    StepVerifier.create(positions(stream, 0)).expectNext(1L, 2L).verifyComplete();
  }

  @Test
  void aSubscriberThatTakesNothingSlowsNobodyAndMissesNothing() {
    EventStream stream = new EventStream(0, 4, 4);
    List<Long> quick = new ArrayList<>();
    positions(stream, 0).onErrorComplete().subscribe(quick::add);

    StepVerifier.create(positions(stream, 0), 0)
        .then(() -> IntStream.range(0, 3_000).forEach(index -> stream.publish(store(1))))
        .then(() -> assertThat(quick).hasSize(3_000))
        .thenRequest(3_000)
        .expectNextSequence(LongStream.rangeClosed(1, 3_000).boxed().toList())
        .then(() -> stream.end(new IOException("fenced")))
        .verifyErrorMessage("fenced");
  }
}

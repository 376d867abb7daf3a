package dev.reprise.events;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import reactor.test.StepVerifier;

class GroupCommitTest {
  private final Deque<Runnable> writerThread = new ArrayDeque<>();
  private final Sinks.Many<Integer> source = Sinks.many().unicast().onBackpressureBuffer();

  private void emit(Integer... items) {
    Stream.of(items).forEach(item -> source.tryEmitNext(item).orThrow());
  }

  private void writeOnce() {
    writerThread.remove().run();
  }

  @Test
  void whatQueuedDuringOneWriteIsTheNextWrite() {
    GroupCommit.Writer<Integer> writer =
        group -> {
          if (group.contains(1)) {
            emit(2, 3);
          }
        };

    StepVerifier.create(source.asFlux().transform(GroupCommit.of(writer, writerThread::add, 10)))
        .then(() -> emit(1))
        .then(this::writeOnce)
        .expectNext(List.of(1))
        .then(() -> source.tryEmitComplete().orThrow())
        .then(this::writeOnce)
        .expectNext(List.of(2, 3))
        .verifyComplete();
  }

  @Test
  void aStalledWriterHoldsTheSourceBack() {
    List<Integer> taken = new ArrayList<>();

    StepVerifier.create(
            Flux.range(1, 100)
                .doOnNext(taken::add)
                .transform(GroupCommit.<Integer>of(group -> {}, writerThread::add, 3)))
        .then(() -> assertThat(taken).containsExactly(1, 2, 3))
        .then(this::writeOnce)
        .expectNext(List.of(1, 2, 3))
        .then(() -> assertThat(taken).hasSize(6))
        .thenCancel()
        .verify();
  }

  @Test
  void nothingLeavesAfterAFailedWrite() {
    GroupCommit.Writer<Integer> writer =
        group -> {
          emit(2);
          throw new IOException("disk full");
        };

    StepVerifier.create(source.asFlux().transform(GroupCommit.of(writer, writerThread::add, 10)))
        .then(() -> emit(1))
        .then(this::writeOnce)
        .verifyErrorMessage("disk full");
    assertThat(writerThread).isEmpty();
  }
}

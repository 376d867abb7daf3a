package dev.reprise.api;

import static dev.reprise.api.Tasks.bytes;
import static dev.reprise.api.Tasks.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The public API, on threads and on worker processes. */
@Timeout(120)
class EngineIT {
  enum Place {
    THREADS(Target.threads(2)),
    PROCESSES(Target.localWorkers(2, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));

    @SuppressWarnings("ImmutableEnumChecker")
    final Target target;

    Place(Target target) {
      this.target = target;
    }
  }

  @TempDir Path folder;
  @TempDir Path gates;

  private Engine open() throws IOException {
    return Engine.open(folder, Place.THREADS.target);
  }

  private static Graph sumOfSquares(String id, int count) {
    return Graph.withId(id)
        .add(Stage.of("square", count, Tasks.Square.class))
        .add(Stage.of("add", 1, Tasks.Add.class).after("square").set("of", "square"));
  }

  private Stage gated(int tasks, int held) {
    return Stage.of("gated", tasks, Tasks.Gated.class)
        .set("gates", gates.toString())
        .set("held", Integer.toString(held));
  }

  private void awaitMark(String name) {
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .until(() -> Files.exists(gates.resolve(name)));
  }

  private static List<String> outputs(JobHandle job, String stage) throws IOException {
    return job.await().outputs(stage).stream().map(Tasks::text).toList();
  }

  @ParameterizedTest
  @EnumSource
  void resultsCountersFilesRetriesAndCancellationWorkAlike(Place place) throws IOException {
    try (Engine engine = Engine.open(folder, place.target)) {
      JobResult sum = engine.submit(sumOfSquares("sum", 2_000)).result().block();
      assertThat(text(sum.outputs("add").get(0))).isEqualTo("2664667000");
      assertThat(sum.counters()).isEqualTo(Map.of("squares", 2_000L));

      Graph paired =
          Graph.create()
              .add(Stage.of("square", 4, Tasks.Square.class))
              .add(Stage.of("same", 4, Tasks.Add.class).afterEach("square").set("of", "square"));
      assertThat(outputs(engine.submit(paired), "same")).containsExactly("0", "1", "4", "9");

      Graph echo =
          Graph.create()
              .file("greeting", Files.writeString(gates.resolve("text"), "!"))
              .add(Stage.of("echo", 2, Tasks.Echo.class).payloads(List.of(bytes("a"), bytes("b"))));
      assertThat(outputs(engine.submit(echo), "echo")).containsExactly("a!", "b!");

      JobResult retried =
          engine
              .submit(
                  Graph.create().add(Stage.of("flaky", 1, Tasks.Flaky.class).set("failures", "2")))
              .await();
      assertThat(retried.counters())
          .as("failed attempts do not count")
          .isEqualTo(Map.of("runs", 1L));

      JobResult failed =
          engine
              .submit(
                  Graph.create().add(Stage.of("flaky", 1, Tasks.Flaky.class).set("failures", "3")))
              .await();
      assertThat(failed.reason())
          .startsWith(
              "flaky task 0 failed 3 times: java.lang.IllegalStateException: attempt 2 is unlucky");
      assertThatThrownBy(() -> failed.outputs("flaky"))
          .hasMessageContaining("attempt 2 is unlucky");

      JobHandle held = engine.submit(Graph.create().add(gated(1, 0)));
      awaitMark("began-0");
      assertThat(held.cancel()).isTrue();
      assertThat(held.await().state()).isEqualTo(JobState.KILLED);
      assertThat(gates.resolve("cancelled")).exists();
      assertThat(outputs(engine.submit(sumOfSquares("after", 3)), "add")).containsExactly("5");
    }
    assertThat(ProcessHandle.current().children())
        .noneMatch(child -> child.info().arguments().isPresent());
    // The dead are reaped by a thread of the JDK's.
    await().until(() -> ProcessHandle.current().children().findAny().isEmpty());
  }

  @Test
  void aStageKeepsToItsLimitAndEachTaskIsGrantedItsCommit() throws IOException {
    Stage stage =
        Stage.of("alone", 20, Tasks.Alone.class).set("gates", gates.toString()).maxRunning(1);
    try (Engine engine = open()) {
      JobHandle job = engine.submit(Graph.create().add(stage));

      assertThat(job.await().succeeded()).isTrue();
      assertThat(job.eventStream(0).toList())
          .noneMatch(Event::hasAttemptFailed)
          .filteredOn(Event::hasCommitGranted)
          .hasSize(20);
    }
  }

  @Test
  void theSameFolderGoesOnWhereItWas() throws IOException {
    Graph graph = Graph.withId("long").add(gated(3, 1));
    JobHandle first;
    try (Engine engine = open()) {
      engine.submit(sumOfSquares("done", 3)).await();
      first = engine.submit(graph);
      first.events(0).filter(Event::hasTaskSucceeded).skip(1).blockFirst();
      awaitMark("began-0");
    }
    assertThatThrownBy(first::await).isInstanceOf(IOException.class);
    Files.createFile(gates.resolve("open"));
    try (Engine engine = open()) {
      assertThat(engine.jobs()).extracting(JobHandle::id).containsExactly("done", "long");
      assertThat(outputs(engine.submit(sumOfSquares("done", 99)), "add"))
          .as("the same id is the same job")
          .containsExactly("5");
      JobHandle resumed = engine.submit(graph);
      assertThat(outputs(resumed, "gated")).containsExactly("0", "1", "2");
      assertThat(
              resumed
                  .eventStream(0)
                  .filter(Event::hasAttemptStarted)
                  .map(event -> event.getAttemptStarted().getAttempt().getTask()))
          .containsExactlyInAnyOrder(0, 1, 2, 1);
    }
  }

  @Test
  void eventsComeFromAnyPosition() throws IOException {
    try (Engine engine = open()) {
      JobHandle job = engine.submit(sumOfSquares("sum", 5));
      List<Event> all = job.events(0).collectList().block();
      assertThat(all.get(0).hasJobSubmitted()).isTrue();
      assertThat(all.get(all.size() - 1).hasJobFinished()).isTrue();
      for (int index = 0; index < all.size(); index++) {
        assertThat(job.eventStream(all.get(index).getPosition()))
            .containsExactlyElementsOf(all.subList(index + 1, all.size()));
      }
    }
  }

  @Test
  void tasksQueuedBehindASlowOneGoElsewhere() throws IOException {
    try (Engine engine = open()) {
      JobHandle job = engine.submit(Graph.create().add(gated(20_000, 10_000).attempts(1)));
      job.events(0).filter(Event::hasTaskSucceeded).skip(19_998).blockFirst();
      Files.createFile(gates.resolve("open"));
      assertThat(outputs(job, "gated"))
          .isEqualTo(IntStream.range(0, 20_000).mapToObj(Integer::toString).toList());
    }
  }

  @Test
  void wrongJobsAndFoldersAreRefusedByName() throws IOException {
    try (Engine engine = open()) {
      assertThatThrownBy(this::open).hasMessageContaining("is still alive");
      assertThatThrownBy(() -> engine.submit(Graph.withId("../up")))
          .hasMessageContaining("a job's id is");
      assertThatThrownBy(
              () ->
                  engine.submit(
                      Graph.create().add(Stage.of("a", 1, Tasks.Nothing.class).after("b"))))
          .hasMessageContaining("stage 'a' reads from 'b'");
      assertThatThrownBy(
              () ->
                  engine.submit(Graph.create().add(Stage.of("a", 5_000_001, Tasks.Nothing.class))))
          .hasMessageContaining("the limit is 5000000");
      Task lambda = scope -> null;
      assertThatThrownBy(() -> Stage.of("a", 1, lambda.getClass()))
          .hasMessageContaining("must be a named class");
      assertThat(
              engine
                  .submit(Graph.create().add(Stage.ofRunner("a", 1, "none", new byte[0])))
                  .await()
                  .reason())
          .contains("no runner named 'none'");
    }
  }

  @Test
  void severalEnginesShareAJvmAndLeaveNothing() throws IOException {
    // The first in a JVM loads libraries, whose jars stay open.
    try (Engine engine = open()) {
      engine.submit(sumOfSquares("first", 3)).await();
    }
    Set<Thread> threads = Thread.getAllStackTraces().keySet();
    long selectors = openFiles().stream().filter(file -> file.contains("eventpoll")).count();
    try (Engine one = open();
        Engine other = Engine.open(gates, Place.PROCESSES.target)) {
      one.page();
      JobHandle small = one.submit(sumOfSquares("sum", 3));
      assertThat(outputs(other.submit(sumOfSquares("sum", 4)), "add")).containsExactly("14");
      assertThat(outputs(small, "add")).containsExactly("5");
    }
    await()
        .pollInSameThread()
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(
                        thread ->
                            !threads.contains(thread)
                                && !thread.getName().startsWith("process reaper"))
                    .isEmpty());
    assertThat(openFiles())
        .noneMatch(file -> file.startsWith(folder.toString()) || file.startsWith(gates.toString()));
    assertThat(openFiles())
        .filteredOn(file -> file.contains("eventpoll"))
        .hasSizeLessThanOrEqualTo((int) selectors);
  }

  private static List<String> openFiles() throws IOException {
    List<String> files = new ArrayList<>();
    for (String descriptor : new File("/proc/self/fd").list()) {
      try {
        files.add(Files.readSymbolicLink(Path.of("/proc/self/fd", descriptor)).toString());
      } catch (NoSuchFileException e) {
        // The listing's own.
      }
    }
    return files;
  }
}

package example.kmeans;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.api.Engine;
import dev.reprise.api.Graph;
import dev.reprise.api.JobHandle;
import dev.reprise.api.JobResult;
import dev.reprise.api.Stage;
import dev.reprise.proto.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Clusters the points in a folder's files. It has no code for recovery: each round is a job with an
 * id of its own, and an engine runs an id once.
 */
final class KMeans {
  private static final int MAX_ROUNDS = 500;

  private final List<Path> files;
  private final List<Point> seeds;
  private final String name;

  KMeans(Path folder, int k) throws IOException {
    try (Stream<Path> listing = Files.list(folder)) {
      files = listing.filter(Files::isRegularFile).sorted().toList();
    }
    seeds =
        files.isEmpty() ? List.of() : Point.read(files.get(0)).stream().distinct().limit(k).toList();
    if (k < 1 || seeds.size() < k) {
      throw new IllegalArgumentException("k must be from 1 to the number of the first file's points");
    }
    // Other input is another computation, which must not be given this one's results.
    StringBuilder input = new StringBuilder().append(k);
    for (Path file : files) {
      input.append(' ').append(UUID.nameUUIDFromBytes(Files.readAllBytes(file)));
    }
    name = "kmeans-" + UUID.nameUUIDFromBytes(input.toString().getBytes(UTF_8));
  }

  /** Returns the centres when a round has not moved them. */
  List<Point> run(Engine engine, Consumer<String> log) throws IOException {
    List<Point> centres = seeds;
    for (int round = 1; round <= MAX_ROUNDS; round++) {
      JobHandle job = engine.submit(graphOf(round, Point.format(centres)));
      JobResult result = job.await();
      List<Point> moved = Point.parseAll(new String(result.outputs("move").get(0), UTF_8));
      log.accept("round " + round + " " + result.counters() + " ended at " + endOf(job));
      if (moved.equals(centres)) {
        break;
      }
      centres = moved;
    }
    return centres;
  }

  private Graph graphOf(int round, String centres) {
    Graph graph = Graph.withId(name + "-" + round);
    for (int index = 0; index < files.size(); index++) {
      graph.file("points-" + index, files.get(index));
    }
    return graph
        .add(Stage.of("assign", files.size(), Assign.class).set("centres", centres).speculate())
        .add(Stage.of("move", 1, Move.class).set("centres", centres).after("assign"));
  }

  private static Instant endOf(JobHandle job) {
    return job.events(0).last().map(Event::getTime).map(Instant::ofEpochMilli).block();
  }
}

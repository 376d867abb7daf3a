package example.kmeans;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Kills a clustering after its third round, starts it again, and checks what comes of it. */
final class Crash {
  private static final int K = 5;
  private static final int FILES = 4;
  private static final int POINTS_PER_FILE = 5_000;
  private static final int KILLED_STATUS = 137;

  private Crash() {}

  static void killAndResume(Path folder, String classPath, Class<?> main, String... leading)
      throws IOException, InterruptedException {
    Path input = Files.createDirectory(folder.resolve("points"));
    List<Point> points = scatter(input);
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Djava.io.tmpdir=" + folder, "-cp", classPath, main.getName()));
    command.addAll(List.of(leading));
    command.addAll(List.of(folder.resolve("state").toString(), input.toString(), "" + K));

    List<String> before = run(command, folder.resolve("first.err"), 3, KILLED_STATUS);
    List<String> after = run(command, folder.resolve("second.err"), Long.MAX_VALUE, 0);

    assertEquals(before, after.subList(0, 3), "the finished rounds keep their times");
    List<String> rounds = after.subList(0, after.size() - K);
    assertTrue(rounds.size() > 10, "most of the work came after the kill");
    rounds.forEach(line -> assertTrue(line.contains("{points=" + points.size() + "}"), line));
    assertConverged(
        after.stream().skip(rounds.size()).map(line -> Point.parse(line.split(" ")[1])).toList(),
        points);
  }

  /** Evenly, so that the centres take many rounds to settle. */
  private static List<Point> scatter(Path folder) throws IOException {
    Random random = new Random(1);
    List<Point> all = new ArrayList<>();
    for (int file = 0; file < FILES; file++) {
      List<Point> points =
          Stream.generate(() -> new Point(random.nextDouble(), random.nextDouble()))
              .limit(POINTS_PER_FILE)
              .toList();
      Files.writeString(folder.resolve(file + ".csv"), Point.format(points));
      all.addAll(points);
    }
    return all;
  }

  /** Sends SIGKILL if it prints so many lines. */
  private static List<String> run(List<String> command, Path errors, long lines, int status)
      throws IOException, InterruptedException {
    Process process = new ProcessBuilder(command).redirectError(errors.toFile()).start();
    try (BufferedReader out = process.inputReader()) {
      List<String> printed = out.lines().limit(lines).toList();
      if (printed.size() == lines) {
        process.destroyForcibly();
      }
      assertEquals(status, process.waitFor(), Files.readString(errors));
      return printed;
    } finally {
      process.destroyForcibly();
    }
  }

  /** Each centre is the mean of the points that are nearest to it. */
  private static void assertConverged(List<Point> centres, List<Point> points) {
    for (Point centre : centres) {
      List<Point> own =
          points.stream().filter(point -> centres.get(point.nearest(centres)) == centre).toList();
      assertEquals(centre.x(), own.stream().mapToDouble(Point::x).average().orElseThrow(), 1e-9);
      assertEquals(centre.y(), own.stream().mapToDouble(Point::y).average().orElseThrow(), 1e-9);
    }
  }
}

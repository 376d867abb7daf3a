package example.kmeans;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A point of the plane. As text it is a line such as {@code 1.5,-2}. */
record Point(double x, double y) {
  static Point parse(String line) {
    String[] numbers = line.split(",", -1);
    if (numbers.length != 2) {
      throw new NumberFormatException("'" + line + "' is not two numbers with a comma between");
    }
    return new Point(Double.parseDouble(numbers[0]), Double.parseDouble(numbers[1]));
  }

  static List<Point> parseAll(String text) {
    return text.lines().filter(line -> !line.isBlank()).map(Point::parse).toList();
  }

  static List<Point> read(Path file) throws IOException {
    return parseAll(Files.readString(file).replace("\uFEFF", ""));
  }

  static String format(List<Point> points) {
    return points.stream().map(Point::toString).collect(Collectors.joining("\n"));
  }

  /** The index of the nearest of them. */
  int nearest(List<Point> centres) {
    return IntStream.range(0, centres.size())
        .boxed()
        .min(Comparator.comparingDouble(index -> squaredDistance(centres.get(index))))
        .orElseThrow();
  }

  double squaredDistance(Point other) {
    return (x - other.x) * (x - other.x) + (y - other.y) * (y - other.y);
  }

  @Override
  public String toString() {
    return x + "," + y;
  }
}

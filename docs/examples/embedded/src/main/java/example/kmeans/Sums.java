package example.kmeans;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;

/** For each centre, the number of its points and the sums of their coordinates. */
final class Sums {
  private static final int WIDTH = 3;

  private final double[] values;

  Sums(int centres) {
    values = new double[WIDTH * centres];
  }

  void add(int centre, Point point) {
    values[WIDTH * centre]++;
    values[WIDTH * centre + 1] += point.x();
    values[WIDTH * centre + 2] += point.y();
  }

  /** Adds what {@link #toBytes} gave for other points. */
  void addAll(byte[] others) {
    ByteBuffer bytes = ByteBuffer.wrap(others);
    for (int index = 0; index < values.length; index++) {
      values[index] += bytes.getDouble();
    }
  }

  byte[] toBytes() {
    ByteBuffer bytes = ByteBuffer.allocate(Double.BYTES * values.length);
    bytes.asDoubleBuffer().put(values);
    return bytes.array();
  }

  /** A centre without points stays where it is. */
  List<Point> means(List<Point> centres) {
    return IntStream.range(0, centres.size())
        .mapToObj(
            centre -> {
              double count = values[WIDTH * centre];
              return count == 0
                  ? centres.get(centre)
                  : new Point(values[WIDTH * centre + 1] / count, values[WIDTH * centre + 2] / count);
            })
        .toList();
  }
}

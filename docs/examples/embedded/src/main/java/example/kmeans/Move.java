package example.kmeans;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.api.Task;
import dev.reprise.api.TaskScope;
import java.util.List;

/** Moves each centre to the mean of its points. */
final class Move implements Task {
  @Override
  public byte[] run(TaskScope scope) throws InterruptedException {
    List<Point> centres = Point.parseAll(scope.setting("centres"));
    Sums sums = new Sums(centres.size());
    scope.inputs("assign").forEach(sums::addAll);
    return Point.format(sums.means(centres)).getBytes(UTF_8);
  }
}

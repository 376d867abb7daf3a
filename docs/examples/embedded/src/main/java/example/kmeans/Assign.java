package example.kmeans;

import dev.reprise.api.Task;
import dev.reprise.api.TaskScope;
import java.io.IOException;
import java.util.List;

/** Gives each point of one file to its nearest centre. */
final class Assign implements Task {
  @Override
  public byte[] run(TaskScope scope) throws IOException {
    List<Point> centres = Point.parseAll(scope.setting("centres"));
    List<Point> points = Point.read(scope.file("points-" + scope.index()));
    Sums sums = new Sums(centres.size());
    for (int done = 0; done < points.size() && !scope.isCancelled(); done++) {
      sums.add(points.get(done).nearest(centres), points.get(done));
      scope.progress((double) done / points.size(), "assigning");
    }
    scope.count("points", points.size());
    return sums.toBytes();
  }
}

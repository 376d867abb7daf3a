package example.kmeans;

import dev.reprise.api.Engine;
import dev.reprise.api.Target;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Prints each round of a clustering, and then its centres. Start it again after a crash. */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws IOException {
    if (args.length != 4 || !List.of("threads", "workers").contains(args[0])) {
      System.err.println("usage: Main threads|workers STATE_FOLDER POINTS_FOLDER K");
      System.exit(2);
    }
    Target target = args[0].equals("threads") ? Target.threads(2) : Target.localWorkers(2);
    run(target, Path.of(args[1]), Path.of(args[2]), Integer.parseInt(args[3]));
  }

  static void run(Target target, Path state, Path points, int k) throws IOException {
    KMeans clustering = new KMeans(points, k);
    try (Engine engine = Engine.open(state, target)) {
      for (Point centre : clustering.run(engine, System.out::println)) {
        System.out.println("centre " + centre);
      }
    }
  }
}

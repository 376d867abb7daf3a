package example.kmeans;

import dev.reprise.api.Target;
import dev.reprise.yarn.api.OnYarn;
import java.io.IOException;
import java.nio.file.Path;

/** As {@link Main}, on the cluster whose settings are on the class path. */
public final class MainOnYarn {
  private MainOnYarn() {}

  public static void main(String[] args) throws IOException {
    if (args.length != 3) {
      System.err.println("usage: MainOnYarn STATE_FOLDER POINTS_FOLDER K");
      System.exit(2);
    }
    Target target = OnYarn.application(2, 1024);
    Main.run(target, Path.of(args[0]), Path.of(args[1]), Integer.parseInt(args[2]));
  }
}

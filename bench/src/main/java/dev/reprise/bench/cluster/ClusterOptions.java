package dev.reprise.bench.cluster;

import dev.reprise.bench.support.Project;
import java.nio.file.Path;
import java.time.Duration;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options of every benchmark that starts a cluster. */
public final class ClusterOptions {
  private static final int LAST_PORT = 65_535;

  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  @Spec(Spec.Target.MIXEE)
  CommandSpec spec;

  @Option(
      names = "--nodes",
      paramLabel = "N",
      description = "NodeManagers (default: ${DEFAULT-VALUE}).")
  int nodes = 1;

  @Option(
      names = "--timeout",
      paramLabel = "MINUTES",
      description = "The longest that one job may take (default: ${DEFAULT-VALUE}).")
  int timeoutMinutes = 60;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "The first of the cluster's ten ports (default: ${DEFAULT-VALUE}).")
  int port = 19_100;

  @Option(
      names = "--dir",
      paramLabel = "FOLDER",
      description = "For state and logs, which each call replaces (default: bench/target/work).")
  Path folder = Project.current().defaultWorkFolder();

  /** The same options, with another default for {@code --timeout}. */
  public static ClusterOptions withTimeout(int minutes) {
    ClusterOptions options = new ClusterOptions();
    options.timeoutMinutes = minutes;
    return options;
  }

  /** Refuses a wrong call. */
  public ClusterSettings settings() {
    Path absoluteFolder = folder.toAbsolutePath().normalize();
    require(nodes >= 1, "--nodes must be at least 1");
    require(timeoutMinutes >= 1, "--timeout must be at least 1");
    require(
        port >= 1 && port <= LAST_PORT + 1 - ClusterSettings.PORTS,
        "--port must be the first of ten ports");
    // The path goes unquoted into Hadoop's XML, URIs, lists and launch scripts.
    require(
        absoluteFolder.toString().matches("[\\w./@+-]+"),
        "Hadoop cannot run in "
            + absoluteFolder
            + "; pass a --dir without spaces or special characters");
    return new ClusterSettings(absoluteFolder, nodes, port, Duration.ofMinutes(timeoutMinutes));
  }

  private void require(boolean condition, String message) {
    if (!condition) {
      throw new ParameterException(spec.commandLine(), message);
    }
  }
}

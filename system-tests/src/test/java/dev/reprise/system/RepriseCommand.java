package dev.reprise.system;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Runs {@code bin/reprise} in a scratch folder, which is also its home and its temporary folder.
 *
 * @param environment such as HADOOP_CONF_DIR
 */
public record RepriseCommand(Path scratch, Map<String, String> environment) {
  public static final Path HOME =
      Path.of(System.getProperty("reprise.home")).toAbsolutePath().normalize();
  public static final Path EXAMPLES =
      HOME.resolve("cli/target/reprise/examples/hadoop-mapreduce-examples.jar");

  private static final ObjectMapper JSON = new ObjectMapper();

  public RepriseCommand(Path scratch) {
    this(scratch, Map.of());
  }

  public Launched start(Object... arguments) throws IOException {
    return startUnder(List.of(), arguments);
  }

  /** Starts it through a command, such as {@code env}, that ends by becoming it. */
  public Launched startUnder(List<String> wrapper, Object... arguments) throws IOException {
    List<String> command = new ArrayList<>(wrapper);
    command.add(HOME.resolve("bin/reprise").toString());
    Stream.of(arguments).map(Object::toString).forEach(command::add);
    ProcessBuilder builder = new ProcessBuilder(command).directory(scratch.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("HADOOP_"));
    builder
        .environment()
        .put("REPRISE_OPTS", "-Duser.home=" + scratch + " -Djava.io.tmpdir=" + scratch);
    builder.environment().putAll(environment);
    return new Launched(builder, scratch);
  }

  /** Runs the command to its end, and checks its exit status. */
  public Launched run(int status, Object... arguments) throws IOException, InterruptedException {
    try (Launched command = start(arguments)) {
      return command.expectExit(status);
    }
  }

  /** The jobs as {@code replay --json} shows them. */
  public JsonNode replay(Object history) throws IOException, InterruptedException {
    return JSON.readTree(run(0, "replay", history, "--json").out()).get("jobs");
  }

  /** The body of each event of one kind, such as {@code attemptStarted}. */
  public List<JsonNode> events(Object history, String kind)
      throws IOException, InterruptedException {
    List<JsonNode> events = new ArrayList<>();
    for (String line : run(0, "events", history).out().lines().toList()) {
      Optional.ofNullable(JSON.readTree(line).get(kind)).ifPresent(events::add);
    }
    return events;
  }
}

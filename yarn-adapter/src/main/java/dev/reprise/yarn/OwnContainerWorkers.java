package dev.reprise.yarn;

import static java.util.Objects.requireNonNull;

import dev.reprise.decide.Backlog;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.engine.Services;
import dev.reprise.engine.local.LocalWorkers;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.RecordLaunch;
import dev.reprise.recovery.LocalFolder;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationConstants;
import org.apache.hadoop.yarn.api.ApplicationConstants.Environment;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Provides one worker at a time as a child process in the master's own container, which has the
 * job's files already. YARN is asked for nothing, but still gets its heartbeats.
 */
final class OwnContainerWorkers implements ResourceProvider {
  private static final Pattern VARIABLE = Pattern.compile("\\{\\{(\\w+)}}");

  private final ResourceProvider heartbeats;
  private final WorkerContexts contexts;
  private final Services services = new Services();
  private final Executor thread = services.thread("own-container");
  private volatile @Nullable Context master;

  // These belong to the thread.
  private final Map<String, Process> counted = new HashMap<>();
  private int launches;

  OwnContainerWorkers(ResourceProvider heartbeats, WorkerContexts contexts) {
    this.heartbeats = heartbeats;
    this.contexts = contexts;
  }

  @Override
  public void start(Context context) throws IOException {
    master = context;
    heartbeats.start(context);
    // Not proven dead: the master before may only be cut off.
    context.knownWorkers().forEach(id -> context.exited(id, "ended with its master", false, false));
  }

  @Override
  public void update(List<String> released, List<Backlog.Demand> demand) {
    thread.execute(
        () -> {
          released.stream()
              .map(counted::remove)
              .filter(Objects::nonNull)
              .forEach(OwnContainerWorkers::kill);
          demand.stream()
              .filter(wanted -> wanted.workers() > 0 && counted.isEmpty())
              .findFirst()
              .ifPresent(this::launch);
        });
  }

  private void launch(Backlog.Demand demand) {
    PoolSpec pool = demand.pool();
    Context news = requireNonNull(master);
    String id =
        ThisContainer.variable(Environment.CONTAINER_ID) + YarnWorker.SUFFIX_MARK + ++launches;
    try {
      ContainerLaunchContext context = contexts.of(demand, news.address());
      Process process = command(id, context, prepareHome(id, context)).start();
      process.getOutputStream().close();
      counted.put(id, process);
      news.launched(
          RecordLaunch.newBuilder()
              .setWorker(id)
              .setNode(ThisContainer.node())
              .setPool(pool.getName())
              .setNodeWebPort(ThisContainer.nodeWebPort()));
      var unused =
          process
              .onExit()
              .thenRun(
                  () -> news.exited(id, "exited with status " + process.exitValue(), true, true));
    } catch (IOException | RuntimeException e) {
      news.refuse(pool.getName(), "a worker cannot be launched: " + e);
    }
  }

  /** A working directory of its own, since a worker clears its own after each attempt. */
  private static Path prepareHome(String id, ContainerLaunchContext context) throws IOException {
    Path home = Path.of(".reprise", id).toAbsolutePath();
    Files.createDirectories(home.resolve(YarnConfiguration.DEFAULT_CONTAINER_TEMP_DIR));
    for (String name : context.getLocalResources().keySet()) {
      Path localized = Path.of(name).toAbsolutePath();
      // For a wildcard, the NodeManager has linked each file of a folder by its own name.
      boolean isWildcard = localized.endsWith("*");
      for (String link : isWildcard ? linksInWorkingDirectory() : List.of(name)) {
        if (!Files.isSymbolicLink(home.resolve(link))) {
          Files.createDirectories(home.resolve(link).getParent());
          Files.createSymbolicLink(home.resolve(link), Path.of(link).toAbsolutePath());
        }
      }
    }
    byte[] tokens = new byte[context.getTokens().remaining()];
    context.getTokens().duplicate().get(tokens);
    new LocalFolder(home).publish("container_tokens", file -> file.append(tokens));
    return home;
  }

  private static List<String> linksInWorkingDirectory() throws IOException {
    return new LocalFolder(Path.of("").toAbsolutePath())
        .list().stream().filter(name -> Files.isSymbolicLink(Path.of(name))).toList();
  }

  /** As a NodeManager's script, whose shell expands the environment's values too. */
  private static ProcessBuilder command(String id, ContainerLaunchContext context, Path home) {
    StringBuilder script = new StringBuilder("unset CLASSPATH\n");
    context
        .getEnvironment()
        .forEach((name, value) -> script.append("export " + name + "=\"" + value + "\"\n"));
    script.append(String.join(" ", context.getCommands()));
    String expanded =
        VARIABLE
            .matcher(script)
            .replaceAll("\\$$1")
            .replace(ApplicationConstants.CLASS_PATH_SEPARATOR, File.pathSeparator)
            .replace(
                ApplicationConstants.LOG_DIR_EXPANSION_VAR,
                System.getProperty(YarnConfiguration.YARN_APP_CONTAINER_LOG_DIR))
            .replace("<ADD_OPENS>", "--add-opens=java.base/java.lang=ALL-UNNAMED");
    ProcessBuilder builder =
        new ProcessBuilder("bash", "-c", expanded)
            .directory(home.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().put("PWD", home.toString());
    builder.environment().put(YarnWorker.ID_VARIABLE, id);
    builder
        .environment()
        .put(
            UserGroupInformation.HADOOP_TOKEN_FILE_LOCATION,
            home.resolve("container_tokens").toString());
    return builder;
  }

  private static void kill(Process process) {
    LocalWorkers.killTree(process.toHandle());
  }

  @Override
  public void close() {
    services.close();
    counted.values().forEach(OwnContainerWorkers::kill);
    heartbeats.close();
  }
}

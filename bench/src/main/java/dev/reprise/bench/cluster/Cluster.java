package dev.reprise.bench.cluster;

import dev.reprise.bench.support.Await;
import dev.reprise.bench.support.BenchFailure;
import dev.reprise.bench.support.PeerPrograms;
import dev.reprise.bench.support.Progress;
import dev.reprise.bench.support.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** HDFS and YARN on loopback. Closing it stops every daemon, container and client. */
public final class Cluster implements AutoCloseable {
  private static final Duration IDLE_LIMIT = Duration.ofMinutes(3);

  private final Project project;
  private final ClusterSettings settings;
  private final ClusterScript script;
  private final Children children;
  private final Daemons daemons;
  private final ResourceManager resourceManager;
  private @Nullable String repriseClassPath;
  private @Nullable Child fileShell;

  public Cluster(Project project, ClusterSettings settings) throws IOException {
    this.project = project;
    this.settings = settings;
    script = new ClusterScript(project.clusterScript(), settings);
    children = new Children(settings.logs(), settings.timeLimit());
    daemons = new Daemons(script, children);
    resourceManager = new ResourceManager(settings.resourceManagerWebPort());
  }

  public void start() throws IOException, InterruptedException {
    daemons.start();
    awaitIdle();
  }

  public ClusterSettings settings() {
    return settings;
  }

  public ResourceManager resourceManager() {
    return resourceManager;
  }

  /** One of the jars of Hadoop's own jobs. */
  public Path jobJar(String name) throws IOException, InterruptedException {
    return Path.of(children.outputOf("jobs-dir", script.command("jobs-dir")), name);
  }

  public String describe() throws IOException {
    return "Hadoop %s on one host: %s NodeManager(s), %s MB for containers"
        .formatted(
            resourceManager.hadoopVersion(), settings.nodes(), resourceManager.memoryMegabytes());
  }

  /** Runs {@code hadoop fs}, in a JVM that stays: starting one takes longer than most commands. */
  public void fs(String... arguments) throws IOException, InterruptedException {
    if (fileShell == null || !fileShell.isRunning()) {
      // By name, since this process lacks the Hadoop classes that loading it would need.
      Job shell =
          new Job(
              List.of(Cluster.class.getPackageName() + ".FileShell"), List.of(project.benchJar()));
      fileShell = converse("hadoop-fs", Engine.STOCK, shell);
    }
    String request = String.join(" ", arguments);
    if (Double.parseDouble(fileShell.ask(request)) != 0) {
      throw fileShell.failure("failed at " + request);
    }
  }

  /** Ends the clients and applications that a failed benchmark has left. */
  public void endJobs() throws IOException, InterruptedException {
    children.killAll();
    fileShell = null;
    String application = resourceManager.unfinishedApplication();
    for (; !application.isEmpty(); application = resourceManager.unfinishedApplication()) {
      children
          .start("yarn-kill", script.command("yarn", "application", "-kill", application))
          .await();
    }
  }

  /** Starts the job's client, and its clock, as soon as the job has the cluster to itself. */
  public Child submit(String name, Engine engine, Job job)
      throws IOException, InterruptedException {
    ProcessBuilder command = client(engine, job);
    awaitIdle();
    return children.start(name, command);
  }

  /** Starts the job's client at once, beside the session that is to run the job. */
  public Child submitToSession(String name, Engine engine, Job job)
      throws IOException, InterruptedException {
    return children.start(name, client(engine, job));
  }

  /** Starts a client that stays, and takes requests through {@link Child#ask}. */
  public Child converse(String name, Engine engine, Job job)
      throws IOException, InterruptedException {
    return children.converse(name, client(engine, job));
  }

  /** Runs {@code reprise} against this cluster, and returns what it prints. */
  public String reprise(String... arguments) throws IOException, InterruptedException {
    ProcessBuilder command = script.command(arguments);
    command.command().set(0, project.repriseScript().toString());
    command.environment().remove("REPRISE_OPTS");
    command
        .environment()
        .put("HADOOP_CONF_DIR", children.outputOf("conf-dir", script.command("conf-dir")));
    return children.outputOf("reprise", command);
  }

  /** Compiles one of the peers' programs against Tez, and returns the folder of its classes. */
  public Path compileForTez(String program) throws IOException, InterruptedException {
    String classPath = children.outputOf("tez-classpath", script.command("tez-classpath"));
    Path classes = settings.scratch().resolve(program);
    children.start("javac", PeerPrograms.compiler(project, program, classPath, classes)).await();
    return classes;
  }

  /** Sends {@code kill -9} to the container's processes, and to no other. */
  public void killContainer(String id) throws IOException, InterruptedException {
    children.start("kill-container", script.command("kill-container", id)).await();
  }

  public void awaitIdle() throws IOException, InterruptedException {
    if (!Await.until(this::isIdle, IDLE_LIMIT)) {
      throw new BenchFailure(
          "the cluster is still busy, or has lost a node; see "
              + settings.hadoopFolder().resolve("logs"));
    }
  }

  @Override
  public void close() {
    daemons.stop();
  }

  private ProcessBuilder client(Engine engine, Job job) throws IOException, InterruptedException {
    ProcessBuilder command = script.command(engine == Engine.TEZ ? "tez" : "hadoop");
    command.command().addAll(job.arguments());
    List<String> classPath = new ArrayList<>(job.classPath().stream().map(Path::toString).toList());
    if (engine == Engine.REPRISE) {
      classPath.add(repriseClassPath());
      command.environment().put("HADOOP_CLIENT_OPTS", "-Dcluster.framework=reprise");
    }
    command.environment().put("HADOOP_CLASSPATH", String.join(":", classPath));
    return command;
  }

  private String repriseClassPath() throws IOException, InterruptedException {
    if (repriseClassPath == null) {
      Progress.say("building Reprise");
      ProcessBuilder command = new ProcessBuilder(project.repriseScript().toString(), "classpath");
      repriseClassPath = children.outputOf("reprise-classpath", command);
    }
    return repriseClassPath;
  }

  /** The ResourceManager counts a container as free before its process has gone. */
  private boolean isIdle() throws IOException, InterruptedException {
    return resourceManager.isIdle(settings.nodes())
        && children.outputOf("containers", script.command("containers")).isEmpty();
  }
}

package dev.reprise.system.yarn;

import dev.reprise.system.JobJar;
import dev.reprise.system.Launched;
import dev.reprise.system.RepriseCommand;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.util.RunJar;

/** Starts a test's clients as real processes. Closing it kills those that are left. */
final class Clients implements AutoCloseable {
  private static final String FRAMEWORK = "-Dmapreduce.framework.name=reprise";

  private final Cluster cluster;
  private final Path scratch;
  private final Map<String, String> environment;
  private final List<Launched> started = new ArrayList<>();

  Clients(Cluster cluster, Path scratch) {
    this(cluster, scratch, Map.of());
  }

  /** With variables that every client gets, such as the one that names a ticket cache. */
  Clients(Cluster cluster, Path scratch, Map<String, String> environment) {
    this.cluster = cluster;
    this.scratch = scratch;
    this.environment = environment;
  }

  RepriseCommand reprise() {
    Map<String, String> variables = new HashMap<>(environment);
    variables.put("HADOOP_CONF_DIR", cluster.installation().confFolder().toString());
    return new RepriseCommand(scratch, variables);
  }

  /** As {@code hadoop jar}, with one of Hadoop's examples. */
  Launched example(String name, Object... arguments) throws IOException {
    return hadoop(RunJar.class, List.of(RepriseCommand.EXAMPLES, name), arguments);
  }

  /** As {@code hadoop jar}, with one of the test jobs. */
  Launched job(Class<?> main, Object... arguments) throws Exception {
    Path jar = JobJar.create(Files.createTempDirectory(scratch, "jar-"));
    return hadoop(RunJar.class, List.of(jar, main.getName()), arguments);
  }

  /** As {@code hadoop jar}. The program is the jar, and its main class unless the jar names it. */
  Launched jar(List<Object> program, Object... arguments) throws IOException {
    return hadoop(RunJar.class, program, arguments);
  }

  /** As {@code mapred job}. */
  Launched mapredJob(Object... arguments) throws IOException {
    return hadoop(JobClient.class, List.of(), arguments);
  }

  /** As {@code mapred job} on a machine that has no Reprise. */
  Launched stockMapredJob(Object... arguments) throws IOException {
    return java(
        cluster.installation().classPath(),
        JobClient.class,
        List.of("-Dmapreduce.framework.name=yarn"),
        arguments);
  }

  private Launched hadoop(Class<?> main, List<Object> program, Object... arguments)
      throws IOException {
    return java(
        cluster.installation().classPath() + File.pathSeparator + cluster.repriseClassPath(),
        main,
        Stream.concat(program.stream(), Stream.of(FRAMEWORK)).toList(),
        arguments);
  }

  private Launched java(String classPath, Class<?> main, List<Object> leading, Object... arguments)
      throws IOException {
    List<Object> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin/java"),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + scratch,
                "-cp",
                classPath,
                main.getName()));
    command.addAll(leading);
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command.stream().map(Object::toString).toList())
            .directory(scratch.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("HADOOP_"));
    builder.environment().putAll(environment);
    Launched client = new Launched(builder, scratch);
    started.add(client);
    return client;
  }

  @Override
  public void close() {
    started.forEach(Launched::close);
  }
}

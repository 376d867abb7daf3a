package dev.reprise.system.yarn;

import dev.reprise.system.JobJar;
import dev.reprise.system.Launched;
import dev.reprise.system.RepriseCommand;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.util.RunJar;

/** Starts a test's clients as real processes. Closing it kills those that are left. */
final class Clients implements AutoCloseable {
  private static final String FRAMEWORK = "-Dmapreduce.framework.name=reprise";

  private final Cluster cluster;
  private final Path scratch;
  private final List<Launched> started = new ArrayList<>();

  Clients(Cluster cluster, Path scratch) {
    this.cluster = cluster;
    this.scratch = scratch;
  }

  RepriseCommand reprise() {
    return new RepriseCommand(
        scratch, Map.of("HADOOP_CONF_DIR", cluster.installation().confFolder().toString()));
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

  /** As {@code mapred job}. */
  Launched mapredJob(Object... arguments) throws IOException {
    return hadoop(JobClient.class, List.of(), arguments);
  }

  private Launched hadoop(Class<?> main, List<Object> program, Object... arguments)
      throws IOException {
    List<Object> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin/java"),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + scratch,
                "-cp",
                cluster.installation().classPath()
                    + File.pathSeparator
                    + cluster.repriseClassPath(),
                main.getName()));
    command.addAll(program);
    command.add(FRAMEWORK);
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command.stream().map(Object::toString).toList())
            .directory(scratch.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("HADOOP_"));
    Launched client = new Launched(builder, scratch);
    started.add(client);
    return client;
  }

  @Override
  public void close() {
    started.forEach(Launched::close);
  }
}

package dev.reprise.bench.engine;

import dev.reprise.bench.cluster.Child;
import dev.reprise.bench.cluster.Children;
import dev.reprise.bench.support.Folders;
import dev.reprise.bench.support.Java;
import dev.reprise.bench.support.PeerPrograms;
import dev.reprise.bench.support.Progress;
import dev.reprise.bench.support.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Starts each contender in a JVM and a folder of its own, all with the same options. */
final class Jvms implements AutoCloseable {
  static final String HEAP = "-Xmx2g";

  private static final Duration TIME_LIMIT = Duration.ofMinutes(20);

  /** Spark and Hadoop reach into these. */
  private static final List<String> OPENED = List.of("java.lang", "java.nio", "sun.nio.ch");

  private final Project project;
  private final Path work;
  private final Children children;

  Jvms(Project project, Path work) throws IOException {
    this.project = project;
    this.work = work;
    children = new Children(Folders.recreate(work), TIME_LIMIT);
    Runtime.getRuntime().addShutdownHook(new Thread(children::stop, "stop-contenders"));
  }

  /** It answers a number of tasks with the milliseconds that a job of them took. */
  Child start(Contender contender) throws IOException, InterruptedException {
    String name = contender.toString();
    return switch (contender) {
      case THREADS -> reprise(name, EmptyJobs.class.getName(), EmptyJobs.THREADS);
      case WORKERS -> reprise(name, EmptyJobs.class.getName(), EmptyJobs.WORKERS);
      case MRAPP -> peer(name, "MrAppJobs");
      case SPARK -> peer(name, "SparkJobs");
    };
  }

  Child startHeldJob() throws IOException {
    return reprise("heap", HeldJob.class.getName());
  }

  /** Leaves only the logs. */
  @Override
  public void close() throws IOException {
    children.stop();
    for (Path entry : Folders.list(work)) {
      if (Files.isDirectory(entry)) {
        Folders.delete(entry);
      }
    }
  }

  private Child reprise(String name, String... program) throws IOException {
    return java(name, System.getProperty("java.class.path"), program);
  }

  private Child peer(String profile, String program) throws IOException, InterruptedException {
    String libraries = fetch(profile);
    Path classes = work.resolve(program);
    children.start("javac", PeerPrograms.compiler(project, program, libraries, classes)).await();
    String classPath = classes + ":" + project.benchJar() + ":" + libraries;
    return java(profile, classPath, PeerPrograms.className(program));
  }

  /** Returns the class path of that profile of the peers' pom. */
  private String fetch(String profile) throws IOException, InterruptedException {
    Progress.say("fetching " + profile + ", unless Maven has it");
    Path folder = Folders.recreate(work.resolve("maven"));
    Path pom = Files.copy(project.peers().resolve("pom.xml"), folder.resolve("pom.xml"));
    Path out = folder.resolve("classpath.txt");
    ProcessBuilder maven =
        new ProcessBuilder("mvn", "-B", "-q", "-f", pom.toString(), "-P" + profile, "-Dout=" + out);
    children.start("maven", maven).await();
    return Files.readString(out).strip();
  }

  private Child java(String name, String classPath, String... program) throws IOException {
    ProcessBuilder command = Java.command(HEAP, "-cp", classPath);
    OPENED.forEach(each -> command.command().add("--add-opens=java.base/" + each + "=ALL-UNNAMED"));
    command.command().addAll(List.of(program));
    command.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    return children.converse(
        name, command.directory(Folders.recreate(work.resolve(name)).toFile()));
  }
}

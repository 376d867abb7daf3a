package dev.reprise.bench.workload;

import dev.reprise.bench.cluster.Cluster;
import dev.reprise.bench.cluster.Engine;
import dev.reprise.bench.cluster.Job;
import dev.reprise.bench.support.Folders;
import dev.reprise.bench.support.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Each workload's job and input. */
public final class Workloads {
  /** Where on HDFS a job writes. The folder must be removed before the next job. */
  public static final String OUTPUT = "/output";

  private static final long SEED = 1;
  private static final int TINY_BYTES = 10_000;
  private static final int MANY_MAPS = 100;
  private static final int WORDCOUNT_FILES = 200;
  private static final int WORDCOUNT_FILE_BYTES = 500_000;
  private static final int TERA_ROWS = 10_000_000;

  private final Cluster cluster;
  private final double scale;
  private final Path benchJar;
  private final Path examplesJar;
  private final Path sleepJar;

  public Workloads(Project project, Cluster cluster, double scale)
      throws IOException, InterruptedException {
    this.cluster = cluster;
    this.scale = scale;
    benchJar = project.benchJar();
    examplesJar = cluster.jobJar("hadoop-mapreduce-examples.jar");
    sleepJar = cluster.jobJar("hadoop-mapreduce-client-jobclient-tests.jar");
  }

  /** Puts the workload's input on HDFS, and returns the job that every engine is to run. */
  public Job prepare(Workload workload) throws IOException, InterruptedException {
    return switch (workload) {
      case TINY -> example("wordcount", tinyInput(), OUTPUT);
      case MANY -> manyEmptyMaps();
      case WORDCOUNT ->
          example(
              "wordcount", text("words", scaled(WORDCOUNT_FILES), WORDCOUNT_FILE_BYTES), OUTPUT);
      case TERAGEN -> teragen(OUTPUT);
      case TERASORT -> example("terasort", "-Dmapreduce.job.reduces=4", teraRows(), OUTPUT);
      case CRASH -> marking("MarkedSleepJob");
      case STRAGGLER -> marking("StragglerJob");
    };
  }

  /** Puts the input of {@code tiny} on HDFS, and returns its folder. */
  public String tinyInput() throws IOException, InterruptedException {
    return text("tiny", 1, TINY_BYTES);
  }

  public Path examplesJar() {
    return examplesJar;
  }

  /** Where the maps of the crash and straggler workloads leave their marks. */
  public MapStarts mapStarts() {
    return new MapStarts(cluster.settings().scratch().resolve("map-starts"));
  }

  private Job manyEmptyMaps() {
    String program = "org.apache.hadoop.mapreduce.SleepJob";
    String maps = Long.toString(scaled(MANY_MAPS));
    return new Job(
        List.of(program, "-m", maps, "-r", "1", "-mt", "1", "-rt", "1"), List.of(sleepJar));
  }

  private Job marking(String name) {
    // By name, since this process lacks the Hadoop classes that loading the job would need.
    String program = Workloads.class.getPackageName() + "." + name;
    String marks = "-D" + MarkedSleepJob.MARKS_FOLDER + "=" + mapStarts().folder();
    return new Job(
        List.of(program, "-libjars", benchJar.toString(), marks), List.of(sleepJar, benchJar));
  }

  private Job teragen(String output) {
    return example("teragen", Long.toString(scaled(TERA_ROWS)), output);
  }

  /** A program of Hadoop's examples jar, through {@code hadoop jar}. */
  public Job example(String... nameAndArguments) {
    List<String> arguments = new ArrayList<>(List.of("jar", examplesJar.toString()));
    arguments.addAll(List.of(nameAndArguments));
    return new Job(arguments, List.of());
  }

  private String text(String name, long files, int bytesPerFile)
      throws IOException, InterruptedException {
    Path local = Folders.recreate(cluster.settings().scratch().resolve(name));
    ZipfText text = new ZipfText(SEED);
    for (long file = 0; file < files; file++) {
      Files.writeString(local.resolve(file + ".txt"), text.next(bytesPerFile));
    }
    cluster.fs("-put", local.toString(), "/");
    Folders.delete(local);
    return "/" + name;
  }

  /** Stock writes the rows, so that the input does not depend on which engines are compared. */
  private String teraRows() throws IOException, InterruptedException {
    String rows = "/rows";
    cluster.submit("terasort-input", Engine.STOCK, teragen(rows)).await();
    return rows;
  }

  private long scaled(int size) {
    return Math.max(1, Math.round(size * scale));
  }
}

package dev.reprise.bench.workload;

import dev.reprise.bench.cluster.Cluster;
import dev.reprise.bench.cluster.Engine;
import dev.reprise.bench.cluster.Job;
import dev.reprise.bench.support.Folders;
import dev.reprise.bench.support.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Each workload's job and input. */
public final class Workloads {
  /** Where on HDFS a job writes. The folder must be removed before the next job. */
  public static final String OUTPUT = "/output";

  public static final String TERASORT_REDUCERS = "-Dmapreduce.job.reduces=4";

  private static final int MANY_MAPS = 100;
  private static final int MANY_REDUCERS = 20;
  private static final int PAIRS = 400_000;
  private static final int PI_MAPS = 6;
  private static final int PI_SAMPLES = 1_000_000;
  private static final int COPIED_FILES = 60;
  private static final int COPYING_MAPS = 6;

  /** Fills a local folder. */
  private interface Input {
    void write(Path folder) throws IOException;
  }

  private final Cluster cluster;
  private final Inputs inputs;
  private final Path benchJar;
  private final Path examplesJar;
  private final Path sleepJar;

  public Workloads(Project project, Cluster cluster, double scale)
      throws IOException, InterruptedException {
    this.cluster = cluster;
    inputs = new Inputs(scale);
    benchJar = project.benchJar();
    examplesJar = cluster.jobJar("hadoop-mapreduce-examples.jar");
    sleepJar = cluster.jobJar("hadoop-mapreduce-client-jobclient-tests.jar");
  }

  /** Puts the workload's input on HDFS, and returns the job that every engine is to run. */
  public Job prepare(Workload workload) throws IOException, InterruptedException {
    return switch (workload) {
      case TINY -> example("wordcount", tinyInput(), OUTPUT);
      case MANY -> manyEmptyMaps();
      case WORDCOUNT -> example("wordcount", upload("words", inputs::words), OUTPUT);
      case TERAGEN -> teragen(OUTPUT);
      case TERASORT -> example("terasort", TERASORT_REDUCERS, teraRows(), OUTPUT);
      case CRASH -> marking("MarkedSleepJob");
      case STRAGGLER -> marking("StragglerJob");
      case GREP -> example("grep", shortText(), OUTPUT, "[a-f]+b\\b");
      case PI -> example("pi", size(PI_MAPS), size(PI_SAMPLES));
      case SECONDARYSORT -> secondarySort(PAIRS);
      case SECONDARYSORT_X10 -> secondarySort(10 * PAIRS);
      case STREAMING -> streaming();
      case DISTCP -> distCp();
      case REDUCERS ->
          example(
              "wordcount", "-Dmapreduce.job.reduces=" + size(MANY_REDUCERS), shortText(), OUTPUT);
    };
  }

  /** Puts the input of {@code tiny} on HDFS, and returns its folder. */
  public String tinyInput() throws IOException, InterruptedException {
    return upload("tiny", Inputs::tiny);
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
    String maps = size(MANY_MAPS);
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

  private Job secondarySort(int pairs) throws IOException, InterruptedException {
    return example(
        "secondarysort", upload("pairs-" + pairs, folder -> inputs.pairs(folder, pairs)), OUTPUT);
  }

  private Job streaming() throws IOException, InterruptedException {
    String jar = cluster.jobJar("hadoop-streaming.jar").toString();
    return new Job(
        List.of(
            "jar",
            jar,
            "-input",
            shortText(),
            "-output",
            OUTPUT,
            "-mapper",
            "cut -c1-9",
            "-reducer",
            "uniq -c"),
        List.of());
  }

  private Job distCp() throws IOException, InterruptedException {
    String files = upload("files", folder -> inputs.text(folder, COPIED_FILES));
    return new Job(
        List.of("org.apache.hadoop.tools.DistCp", "-m", size(COPYING_MAPS), files, OUTPUT),
        List.of(cluster.jobJar("hadoop-distcp.jar")));
  }

  private Job teragen(String output) {
    return example("teragen", Long.toString(inputs.teraRows()), output);
  }

  /** A program of Hadoop's examples jar, through {@code hadoop jar}. */
  public Job example(String... nameAndArguments) {
    List<String> arguments = new ArrayList<>(List.of("jar", examplesJar.toString()));
    arguments.addAll(List.of(nameAndArguments));
    return new Job(arguments, List.of());
  }

  private String shortText() throws IOException, InterruptedException {
    return upload("text", folder -> inputs.text(folder, 4));
  }

  private String upload(String name, Input input) throws IOException, InterruptedException {
    Path local = Folders.recreate(cluster.settings().scratch().resolve(name));
    input.write(local);
    // Several workloads share an input.
    cluster.fs("-put", "-f", local.toString(), "/");
    Folders.delete(local);
    return "/" + name;
  }

  /** Stock writes the rows, so that the input does not depend on which engines are compared. */
  private String teraRows() throws IOException, InterruptedException {
    String rows = "/rows";
    cluster.submit("terasort-input", Engine.STOCK, teragen(rows)).await();
    return rows;
  }

  private String size(int full) {
    return Long.toString(inputs.scaled(full));
  }
}

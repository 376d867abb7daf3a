package dev.reprise.bench.local;

import dev.reprise.bench.cluster.Child;
import dev.reprise.bench.cluster.Children;
import dev.reprise.bench.cluster.Engine;
import dev.reprise.bench.jobs.OutputCheck;
import dev.reprise.bench.jobs.OutputDigest;
import dev.reprise.bench.jobs.Results;
import dev.reprise.bench.jobs.Results.Row;
import dev.reprise.bench.jobs.Turn;
import dev.reprise.bench.support.Folders;
import dev.reprise.bench.support.Java;
import dev.reprise.bench.support.Progress;
import dev.reprise.bench.support.Project;
import dev.reprise.bench.workload.Inputs;
import dev.reprise.bench.workload.Workload;
import dev.reprise.bench.workload.Workloads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Times {@code reprise example} against LocalJobRunner, which stands for stock, on local files. */
public final class LocalComparison {
  public static final List<Engine> ENGINES = List.of(Engine.REPRISE, Engine.STOCK);

  private static final Duration TIME_LIMIT = Duration.ofMinutes(10);
  private static final String INPUT = "input";
  private static final String OUTPUT = "output";

  private final Project project = Project.current();
  private final Path work = project.defaultWorkFolder().resolveSibling("local");
  private final Path data = work.resolve("data");
  private final Children children = new Children(work, TIME_LIMIT);
  private final OutputCheck outputCheck = new OutputCheck();
  private final Results results = new Results(ENGINES);
  private final Inputs inputs;
  private final int runs;

  public LocalComparison(double scale, int runs) {
    this.inputs = new Inputs(scale);
    this.runs = runs;
  }

  public Results run() throws IOException, InterruptedException {
    Runtime.getRuntime().addShutdownHook(new Thread(children::stop, "stop-local-jobs"));
    Folders.recreate(work);
    Inputs.tiny(freshInput());
    for (Engine engine : ENGINES) {
      time("warm-up-" + engine, Workload.TINY, engine, "wordcount", INPUT, OUTPUT);
    }

    inputs.words(freshInput());
    compare(Workload.WORDCOUNT, "wordcount", INPUT, OUTPUT);

    Files.delete(freshInput());
    // In two files, as on the cluster.
    start(
            "terasort-input",
            Engine.STOCK,
            "teragen",
            "-Dmapreduce.job.maps=2",
            Long.toString(inputs.teraRows()),
            INPUT)
        .await();
    compare(Workload.TERASORT, "terasort", Workloads.TERASORT_REDUCERS, INPUT, OUTPUT);
    // After a failure the files stay, to be looked at.
    Folders.delete(data);
    return results;
  }

  public String render() {
    return """
        Wall clock in seconds: median (min to max) of %s run(s)%s. Stock is LocalJobRunner.

        %s"""
        .formatted(
            runs, inputs.scale() == 1 ? "" : ", at scale " + inputs.scale(), results.render());
  }

  private Path freshInput() throws IOException {
    return Files.createDirectory(Folders.recreate(data).resolve(INPUT));
  }

  private void compare(Workload workload, String... example)
      throws IOException, InterruptedException {
    for (Turn turn : Turn.of(ENGINES, runs)) {
      results.add(
          Row.of(workload),
          turn.engine(),
          time(turn.name(workload), workload, turn.engine(), example));
    }
  }

  private double time(String name, Workload workload, Engine engine, String... example)
      throws IOException, InterruptedException {
    Child client = start(name, engine, example);
    double seconds = Progress.took("local " + name, client.await());
    outputCheck.verify(workload, OutputDigest.of(data.resolve(OUTPUT)), client.log());
    Folders.delete(data.resolve(OUTPUT));
    return seconds;
  }

  private Child start(String name, Engine engine, String... example) throws IOException {
    ProcessBuilder command =
        engine == Engine.REPRISE
            ? new ProcessBuilder(project.repriseScript().toString(), "example")
            : hadoopJar();
    command.command().addAll(List.of(example));
    // The caller's shell must not change what is measured.
    command
        .environment()
        .keySet()
        .removeIf(key -> key.startsWith("HADOOP_") || key.startsWith("REPRISE_"));
    command.environment().put("JAVA_HOME", System.getProperty("java.home"));
    return children.start(name, command.directory(data.toFile()));
  }

  /** What {@code hadoop jar} runs, with no site files: every setting has its default. */
  private ProcessBuilder hadoopJar() {
    return Java.command(
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
        "-Dhadoop.tmp.dir=" + data.resolve("hadoop"),
        "-cp",
        project.hadoopJars() + "/*",
        "org.apache.hadoop.util.RunJar",
        project.examplesJar().toString());
  }
}

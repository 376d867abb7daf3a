package dev.reprise.bench.session;

import dev.reprise.bench.cluster.Child;
import dev.reprise.bench.cluster.Cluster;
import dev.reprise.bench.cluster.Engine;
import dev.reprise.bench.cluster.Job;
import dev.reprise.bench.jobs.OutputCheck;
import dev.reprise.bench.jobs.OutputDigest;
import dev.reprise.bench.jobs.Results;
import dev.reprise.bench.jobs.Results.Row;
import dev.reprise.bench.session.SessionBenchmark.Counts;
import dev.reprise.bench.support.Folders;
import dev.reprise.bench.support.PeerPrograms;
import dev.reprise.bench.support.Progress;
import dev.reprise.bench.support.Project;
import dev.reprise.bench.workload.Workload;
import dev.reprise.bench.workload.Workloads;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Times {@code tiny} on one engine after another, each alone on the cluster. */
final class SessionComparison {
  private static final Row RUNNING_CLIENT = new Row("tiny from a running client", 0, true);
  private static final Row TUNED_PEER = new Row("the same, with Tez tuned", 0, true);
  private static final Row FRESH_CLIENT = new Row("tiny through hadoop jar", 0, true);

  /** Lets a session tidy up after one job before the next one's clock starts. */
  private static final long PAUSE_MILLIS = 100;

  /** By name, since this process lacks the Hadoop classes that loading it would need. */
  private static final String HADOOP_CLIENT =
      SessionComparison.class.getPackageName() + ".WordCountClient";

  private static final String TEZ_CLIENT = "TezWordCount";

  private final Project project;
  private final Cluster cluster;
  private final Workloads workloads;
  private final Counts counts;
  private final String input;
  private final Results results;
  private final Map<String, Path> logsByOutput = new LinkedHashMap<>();

  SessionComparison(Project project, Cluster cluster, Counts counts, Results results)
      throws IOException, InterruptedException {
    this.project = project;
    this.cluster = cluster;
    this.counts = counts;
    this.results = results;
    workloads = new Workloads(project, cluster, 1);
    input = workloads.tinyInput();
  }

  void measureReprise() throws IOException, InterruptedException {
    cluster.awaitIdle();
    String session = cluster.reprise("session", "start");
    String target = "reprise.target=" + session;
    measureSession(
        "reprise", Engine.REPRISE, hadoopClient(List.of(target)), RUNNING_CLIENT, TUNED_PEER);
    for (int run = 1; run <= counts.slowRuns(); run++) {
      String name = "reprise-fresh-" + run;
      Job job = workloads.example("wordcount", "-D" + target, input, output(name));
      recordFresh(name, Engine.REPRISE, cluster.submitToSession(name, Engine.REPRISE, job));
    }
    cluster.reprise("session", "stop", session);
  }

  void measureTez(List<String> settings) throws IOException, InterruptedException {
    Path classes = cluster.compileForTez(TEZ_CLIENT);
    cluster.awaitIdle();
    String program = PeerPrograms.className(TEZ_CLIENT);
    measureSession("tez", Engine.TEZ, client(program, classes, TezSettings.warm()), RUNNING_CLIENT);
    cluster.awaitIdle();
    measureSession("tez-tuned", Engine.TEZ, client(program, classes, settings), TUNED_PEER);
  }

  /** Only the client can get warm, and one job loads its classes. */
  void measureStock() throws IOException, InterruptedException {
    Child client = cluster.converse("stock-client", Engine.STOCK, hadoopClient(List.of()));
    for (int run = 0; run <= counts.slowRuns(); run++) {
      // The last job's master lingers, and the next would have to wait for it.
      cluster.awaitIdle();
      double millis = runJob(client, "stock-" + run);
      Progress.say("stock-" + run + " took " + Math.round(millis) + " ms");
      if (run > 0) {
        results.add(RUNNING_CLIENT, Engine.STOCK, millis);
      }
    }
    client.hangUp();
    for (int run = 1; run <= counts.slowRuns(); run++) {
      String name = "stock-fresh-" + run;
      Job job = workloads.example("wordcount", input, output(name));
      recordFresh(name, Engine.STOCK, cluster.submit(name, Engine.STOCK, job));
    }
  }

  /** Requires that every job so far wrote the same, and returns how many there were. */
  int checkOutputs() throws IOException, InterruptedException {
    Path copy = cluster.settings().scratch().resolve("output");
    Folders.delete(copy);
    cluster.fs("-get", Workloads.OUTPUT, copy.toString());
    cluster.fs("-rm", "-r", "-skipTrash", Workloads.OUTPUT);
    OutputCheck check = new OutputCheck();
    for (Map.Entry<String, Path> job : logsByOutput.entrySet()) {
      check.verify(Workload.TINY, OutputDigest.of(copy.resolve(job.getKey())), job.getValue());
    }
    return logsByOutput.size();
  }

  private void measureSession(String name, Engine engine, Job program, Row... rows)
      throws IOException, InterruptedException {
    Progress.say("warming up the session of " + name);
    Child client = cluster.converse(name + "-client", engine, program);
    for (int run = 1; run <= counts.warmUps(); run++) {
      runJob(client, name + "-warm-up-" + run);
    }
    Progress.say("timing the session of " + name);
    for (int run = 1; run <= counts.sessionRuns(); run++) {
      Thread.sleep(PAUSE_MILLIS);
      double millis = runJob(client, name + "-" + run);
      Stream.of(rows).forEach(row -> results.add(row, engine, millis));
    }
    client.hangUp();
  }

  private double runJob(Child client, String name) throws InterruptedException {
    logsByOutput.put(name, client.log());
    return Double.parseDouble(client.ask(output(name)));
  }

  private void recordFresh(String name, Engine engine, Child client) throws InterruptedException {
    long millis = client.await().toMillis();
    Progress.say(name + " took " + millis + " ms");
    results.add(FRESH_CLIENT, engine, (double) millis);
    logsByOutput.put(name, client.log());
  }

  private Job hadoopClient(List<String> settings) {
    return client(HADOOP_CLIENT, workloads.examplesJar(), settings);
  }

  private Job client(String program, Path library, List<String> settings) {
    List<String> arguments = new ArrayList<>(List.of(program));
    settings.forEach(setting -> arguments.add("-D" + setting));
    arguments.add(input);
    return new Job(arguments, List.of(project.benchJar(), library));
  }

  private static String output(String name) {
    return Workloads.OUTPUT + "/" + name;
  }
}

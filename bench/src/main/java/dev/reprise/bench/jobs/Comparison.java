package dev.reprise.bench.jobs;

import dev.reprise.bench.cluster.Child;
import dev.reprise.bench.cluster.Cluster;
import dev.reprise.bench.cluster.Engine;
import dev.reprise.bench.cluster.Job;
import dev.reprise.bench.jobs.Results.Row;
import dev.reprise.bench.support.Folders;
import dev.reprise.bench.support.Progress;
import dev.reprise.bench.workload.MapStarts;
import dev.reprise.bench.workload.Workload;
import dev.reprise.bench.workload.Workloads;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Times workloads on each engine in turn. */
public final class Comparison {
  public static final Row TIME_ADDED_BY_CRASH = Row.difference("crash: time added");

  private final Cluster cluster;
  private final Workloads workloads;
  private final Results results;
  private final OutputCheck outputCheck = new OutputCheck();

  public Comparison(Cluster cluster, Workloads workloads, Results results) {
    this.cluster = cluster;
    this.workloads = workloads;
    this.results = results;
  }

  /** Runs one untimed job, so that no engine's first figure includes the daemons' warming up. */
  public void warmUp(Engine engine) throws IOException, InterruptedException {
    time("warm-up-" + engine, Workload.TINY, engine, workloads.prepare(Workload.TINY));
  }

  public void run(Workload workload, List<Engine> engines, int runs)
      throws IOException, InterruptedException {
    Job job = workloads.prepare(workload);
    for (Turn turn : Turn.of(engines, runs)) {
      String name = turn.name(workload);
      Engine engine = turn.engine();
      if (workload == Workload.CRASH) {
        measureCrash(name, engine, job);
      } else if (workload == Workload.STRAGGLER) {
        measureStraggler(name, engine, job);
      } else {
        results.add(Row.of(workload), engine, time(name, workload, engine, job));
      }
    }
  }

  private void measureStraggler(String name, Engine engine, Job job)
      throws IOException, InterruptedException {
    MapStarts mapStarts = workloads.mapStarts();
    mapStarts.clear();
    results.add(
        Row.time("straggler: whole job"), engine, time(name, Workload.STRAGGLER, engine, job));
    mapStarts
        .untilTwin()
        .ifPresent(
            wait ->
                results.add(
                    Row.time("straggler: until its twin runs"), engine, wait.toMillis() / 1000.0));
  }

  private void measureCrash(String name, Engine engine, Job job)
      throws IOException, InterruptedException {
    MapStarts mapStarts = workloads.mapStarts();
    mapStarts.clear();
    double undisturbed = time(name, Workload.CRASH, engine, job);
    mapStarts.clear();
    String killedName = name + "-killed";
    Child client = cluster.submit(killedName, engine, job);
    double killed =
        Progress.took(killedName, new MasterCrash(cluster, mapStarts).inflictOn(client));
    results.add(Row.time("crash: undisturbed"), engine, undisturbed);
    results.add(Row.time("crash: master killed"), engine, killed);
    results.add(TIME_ADDED_BY_CRASH, engine, killed - undisturbed);
    results.add(Row.count("crash: maps rerun"), engine, mapStarts.reruns());
  }

  private double time(String name, Workload workload, Engine engine, Job job)
      throws IOException, InterruptedException {
    Child client = cluster.submit(name, engine, job);
    double seconds = Progress.took(name, client.await());
    switch (workload.output()) {
      case NONE -> {}
      case PART_FILES -> checkAndRemoveOutput(workload, client.log());
      case PRINTED_ESTIMATE ->
          outputCheck.verify(workload, OutputDigest.ofEstimate(client.log()), client.log());
    }
    return seconds;
  }

  private void checkAndRemoveOutput(Workload workload, Path log)
      throws IOException, InterruptedException {
    Path copy = cluster.settings().scratch().resolve("output");
    Folders.delete(copy);
    cluster.fs("-get", Workloads.OUTPUT, copy.toString());
    // An output that fails the check stays in the scratch folder, to be looked at.
    outputCheck.verify(workload, OutputDigest.of(copy), log);
    Folders.delete(copy);
    cluster.fs("-rm", "-r", "-skipTrash", Workloads.OUTPUT);
  }
}

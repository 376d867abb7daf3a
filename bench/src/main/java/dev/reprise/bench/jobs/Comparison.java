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
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Times workloads on each engine in turn. */
final class Comparison {
  private final Cluster cluster;
  private final Workloads workloads;
  private final List<Engine> engines;
  private final Results results;
  private final OutputCheck outputCheck = new OutputCheck();

  Comparison(Cluster cluster, Workloads workloads, List<Engine> engines) {
    this.cluster = cluster;
    this.workloads = workloads;
    this.engines = engines;
    results = new Results(engines);
  }

  Results run(List<Workload> chosen, int runs) throws IOException, InterruptedException {
    Job tiny = workloads.prepare(Workload.TINY);
    for (Engine engine : engines) {
      time("warm-up-" + engine, Workload.TINY, engine, tiny);
    }
    for (Workload workload : chosen) {
      Job job = workload == Workload.TINY ? tiny : workloads.prepare(workload);
      List<Engine> order = new ArrayList<>(engines);
      for (int run = 1; run <= runs; run++) {
        for (Engine engine : order) {
          measure(workload + "-" + engine + "-" + run, workload, engine, job);
        }
        // No engine always goes first, on the coldest caches.
        Collections.rotate(order, -1);
      }
    }
    return results;
  }

  private void measure(String name, Workload workload, Engine engine, Job job)
      throws IOException, InterruptedException {
    if (workload == Workload.CRASH) {
      measureCrash(name, engine, job);
    } else if (workload == Workload.STRAGGLER) {
      measureStraggler(name, engine, job);
    } else {
      results.add(Row.time(workload.toString()), engine, time(name, workload, engine, job));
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
    double killed = announce(killedName, new MasterCrash(cluster, mapStarts).inflictOn(client));
    results.add(Row.time("crash: undisturbed"), engine, undisturbed);
    results.add(Row.time("crash: master killed"), engine, killed);
    results.add(Row.difference("crash: time added"), engine, killed - undisturbed);
    results.add(Row.count("crash: maps rerun"), engine, mapStarts.reruns());
  }

  private double time(String name, Workload workload, Engine engine, Job job)
      throws IOException, InterruptedException {
    Child client = cluster.submit(name, engine, job);
    double seconds = announce(name, client.await());
    if (workload.writesOutput()) {
      checkAndRemoveOutput(workload, client.log());
    }
    return seconds;
  }

  private void checkAndRemoveOutput(Workload workload, Path log)
      throws IOException, InterruptedException {
    Path copy = cluster.settings().scratch().resolve("output");
    cluster.fs("-get", Workloads.OUTPUT, copy.toString());
    // An output that fails the check stays in the scratch folder, to be looked at.
    outputCheck.verify(workload, OutputDigest.of(copy), log);
    Folders.delete(copy);
    cluster.fs("-rm", "-r", "-skipTrash", Workloads.OUTPUT);
  }

  private static double announce(String name, Duration elapsed) {
    double seconds = elapsed.toMillis() / 1000.0;
    Progress.say(String.format(Locale.ROOT, "%s took %.1f s", name, seconds));
    return seconds;
  }
}

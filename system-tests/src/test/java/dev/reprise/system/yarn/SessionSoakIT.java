package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.jobs.Gates;
import dev.reprise.system.jobs.yarn.RepeatedJobs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a session holds does not grow with the number of jobs that it has run. */
@Tag("soak")
class SessionSoakIT extends OnCluster {
  private static final int BATCH = 10;
  private static final int EARLY = 200;
  private static final int LATE = Integer.getInteger("reprise.jobs", 1_000);

  /** Journal and store shrink at each snapshot, so their peaks over so many jobs are compared. */
  private static final int WINDOW = 100;

  /** A worker keeps its sort buffer if it last ran a map, which is a matter of chance. */
  private static final String SMALL_BUFFER = "-Dmapreduce.task.io.sort.mb=1";

  /** Or a full collection leaves up to 5% of the heap dead, and counts it as arrays of int. */
  private static final String COMPACTING = "-XX:MarkSweepDeadRatio=0";

  private static final String MASTER = "-Dyarn.app.mapreduce.am.command-opts=" + COMPACTING;
  private static final String WORKER = "-XX:TieredStopAtLevel=1 " + COMPACTING;
  private static final String MAPS = "-Dmapreduce.map.java.opts=" + WORKER;
  private static final String REDUCES = "-Dmapreduce.reduce.java.opts=" + WORKER;

  private YarnSession session;
  private Gates gates;
  private Launched client;

  @Test
  void aThousandJobsLeaveAsMuchAsTwoHundred() throws Exception {
    session =
        YarnSession.start(
            cluster,
            clients,
            "--min-workers=2",
            "--max-workers=2",
            "--retained-jobs=20",
            MASTER,
            MAPS,
            REDUCES);
    session.awaitWorkers(2);
    List<Yarn.Container> processes = yarn.containers();
    gates = new Gates(scratch.resolve("gates"));
    gates.hold("batch-" + EARLY / BATCH);
    gates.hold("batch-" + LATE / BATCH);
    client =
        clients.job(
            RepeatedJobs.class,
            session.target(),
            gates.option(),
            SMALL_BUFFER,
            MAPS,
            REDUCES,
            home,
            LATE / BATCH,
            BATCH);

    Map<String, Long> early = measureAfter(EARLY, processes);
    Map<String, Long> late = measureAfter(LATE, processes);

    client.expectExit(0);
    SoftAssertions.assertSoftly(
        all ->
            early.forEach(
                (name, before) ->
                    all.assertThat(late.get(name)).as(name).isLessThanOrEqualTo(before * 11 / 10)));
  }

  private Map<String, Long> measureAfter(int jobs, List<Yarn.Container> processes)
      throws Exception {
    long journal = 0;
    long store = 0;
    for (int batch = gates.passages("batch").size() + 1; batch <= jobs / BATCH; batch++) {
      awaitBatch(batch);
      if (batch * BATCH > jobs - WINDOW) {
        journal = Math.max(journal, hdfs.bytesIn(session.folder() + "/journal"));
        store = Math.max(store, localBytes(inFolder("store/db")));
      }
    }
    until(
        "the unused blobs are gone",
        () ->
            hdfs.names(session.folder() + "/blobs").isEmpty()
                && localBytes(inFolder("blobs")) == 0);
    assertThat(yarn.containers()).as("no process was replaced").hasSameElementsAs(processes);

    Map<String, Long> figures = new LinkedHashMap<>();
    Path evidence =
        Files.createDirectories(cluster.installation().folder().resolve("after-" + jobs));
    for (Yarn.Container process : processes) {
      String name = process.isMaster() ? "master" : "worker " + process.id().getContainerId();
      new Footprint(process.pid(), evidence)
          .measure()
          .forEach((what, figure) -> figures.put(name + ": " + what, figure));
    }
    Files.write(
        evidence.resolve("files.txt"),
        session.localFiles().entrySet().stream().map(Object::toString).toList());
    long besideJournal =
        hdfs.bytesIn(session.folder()) - hdfs.bytesIn(session.folder() + "/journal");
    figures.put("folder on HDFS, KB", (journal + besideJournal) / 1_024);
    figures.put("event store, KB", store / 1_024);
    figures.put(
        "other local files, KB",
        localBytes(inFolder("store").or(inFolder("finished")).negate()) / 1_024);
    figures.forEach(
        (name, figure) -> System.out.printf("After %d jobs, %s: %d%n", jobs, name, figure));
    gates.release("batch-" + jobs / BATCH);
    return figures;
  }

  private void awaitBatch(int batch) throws IOException {
    until(
        "batch " + batch + " is done",
        () -> !client.isAlive() || gates.passages("batch").size() >= batch);
    assertThat(client.isAlive())
        .as("the client runs; it said last: %s", client.lastErrorLine())
        .isTrue();
  }

  private static Predicate<Path> inFolder(String name) {
    return file -> file.toString().matches(".*/appcache/.*/" + name + "/.*");
  }

  private long localBytes(Predicate<Path> counted) throws IOException {
    return session.localFiles().entrySet().stream()
        .filter(file -> counted.test(file.getKey()))
        .mapToLong(Map.Entry::getValue)
        .sum();
  }
}

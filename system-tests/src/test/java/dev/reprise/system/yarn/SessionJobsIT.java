package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.JobJar;
import dev.reprise.system.Launched;
import dev.reprise.system.RepriseCommand;
import dev.reprise.system.jobs.Gates;
import dev.reprise.system.jobs.ProbeJob;
import dev.reprise.system.jobs.yarn.WitnessMapper;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hadoop's jobs in one session, whose three workers fill the cluster. */
class SessionJobsIT extends OnCluster {
  private static final Path TOOLS = RepriseCommand.HOME.resolve("system-tests/target/tools");
  private static YarnSession session;

  @BeforeAll
  static void startSession(@TempDir Path folder) throws Exception {
    session = YarnSession.start(cluster, new Clients(cluster, folder), "--min-workers=3");
  }

  @AfterAll
  static void endSession() throws Exception {
    cluster.reset();
  }

  /** The session stays. Held attempts go on by themselves once their gates' folder is deleted. */
  @Override
  void resetCluster() {
    SteeredExecutor.reset();
  }

  @Test
  void jobsOnOneWorkerSeeOnlyTheirOwnClassesFilesAndSettings() throws Exception {
    Probe others = occupy(2, "map");
    Gates gates = new Gates(scratch.resolve("witnesses"));

    for (String name : List.of("first", "second")) {
      Edition edition = Edition.in(scratch, name);
      hdfs.write(home + "/" + name + "/cached.txt", name);
      boolean isFirst = name.equals("first");
      List<String> found =
          witness(
              edition.jobJar(),
              gates,
              "-Ddfs.replication=" + (isFirst ? 1 : 2),
              "-Dfs.permissions.umask-mode=" + (isFirst ? "077" : "002"),
              "-libjars",
              edition.library(),
              "-files",
              edition.file() + "," + hdfs.uri() + home + "/" + name + "/cached.txt",
              "-archives",
              edition.archive() + "#archive");
      assertThat(found).hasSize(7).allMatch(line -> line.endsWith("=" + name + "\t0"));
      assertWrittenWith(isFirst ? 1 : 2, isFirst ? "rw-------" : "rw-rw-r--");
    }
    assertThat(witness(JobJar.create(scratch), gates))
        .hasSize(7)
        .allMatch(line -> line.endsWith("=" + WitnessMapper.ABSENT + "\t0"));
    assertWrittenWith(3, "rw-r--r--");

    assertThat(gates.passages("map")).hasSize(3);
    assertThat(gates.passages("map").stream().map(Gates.Passage::pid).distinct()).hasSize(1);
    others.release();
    others.assertRightOutput();
  }

  private List<String> witness(Path jar, Gates gates, Object... options) throws Exception {
    List<Object> arguments = new ArrayList<>(List.of(session.target(), gates.option()));
    arguments.add("-Dmapreduce.job.map.class=" + WitnessMapper.class.getName());
    arguments.addAll(List.of(options));
    arguments.addAll(List.of(1, 0, home + "/seen"));
    clients.jar(List.of(jar, ProbeJob.class.getName()), arguments.toArray()).expectExit(0);
    return hdfs.output(home + "/seen").stream().filter(line -> line.contains("=")).toList();
  }

  private void assertWrittenWith(int replication, String permissions) throws IOException {
    FileStatus part = hdfs.status(home + "/seen/part-m-00000");
    assertThat((int) part.getReplication()).isEqualTo(replication);
    assertThat(part.getPermission()).hasToString(permissions);
    hdfs.delete(home + "/seen");
  }

  @Test
  void streamingAndDistCpSucceedBesideAJobThatFails() throws Exception {
    hdfs.write(home + "/in/a", "to be or\n");
    hdfs.write(home + "/in/b", "not to be\n");
    Path script = Files.writeString(scratch.resolve("split.sh"), "tr ' ' '\\n'\n");
    Probe failing = probe(1, 1);
    failing.gates.breakAt("map");

    failing.start(session.target(), "-Dmapreduce.map.maxattempts=1");
    Launched streaming =
        clients.jar(
            List.of(TOOLS.resolve("hadoop-streaming.jar")),
            session.target(),
            "-files",
            script,
            "-input",
            home + "/in",
            "-output",
            home + "/words",
            "-mapper",
            "sh split.sh",
            "-reducer",
            "uniq");
    Launched distCp =
        clients.jar(
            List.of(TOOLS.resolve("hadoop-distcp.jar")),
            session.target(),
            home + "/in",
            home + "/copy");

    assertThat(failing.client.expectExit(1).err()).contains("broken on purpose");
    assertThat(hdfs.names(failing.output)).isEmpty();
    streaming.expectExit(0);
    assertThat(hdfs.read(home + "/words/part-00000"))
        .asString(UTF_8)
        .isEqualTo("be\t\nnot\t\nor\t\nto\t\n");
    distCp.expectExit(0);
    assertThat(hdfs.names(home + "/copy")).containsExactly("a", "b");
    assertThat(hdfs.read(home + "/copy/b")).asString(UTF_8).isEqualTo("not to be\n");
    assertThat(yarn.unfinishedApplications()).containsExactly(session.id());
  }

  @Test
  void aJobShufflesBetweenNodesAndLeavesOnlyItsHistory() throws Exception {
    Probe job = occupy(3, "map");
    job.gates.hold("reduce");
    int fetches = LoopbackShuffle.connections();
    job.release();
    job.awaitPassages("reduce", 1);
    assertThat(LoopbackShuffle.connections()).isGreaterThan(fetches);
    assertThat(session.localFiles().keySet()).anyMatch(file -> file.endsWith("file.out"));

    job.gates.release("reduce");

    job.assertRightOutput();
    until("its files have left the nodes", () -> !session.hasFilesOf(job.application));
    until("its staging folder is gone", () -> !hdfs.exists(job.application.staging()));
    assertThat(historyServer.maps(job.application))
        .isEqualTo("tasks: 3; attempts: 3 successful, 0 failed, 0 killed");
    assertThat(historyServer.counter(job.application, TaskCounter.MAP_INPUT_RECORDS)).isEqualTo(3);
    assertThat(job.replay().get("state").asText()).isEqualTo("SUCCEEDED");
  }

  @Test
  void jobsThatNeedOtherJvmsTakeRoomFromTheWarmWorkers() throws Exception {
    List<Long> warm = session.application().workers().stream().map(Yarn.Container::pid).toList();

    Probe fresh = probe(2, 1).start(session.target(), "-Dmapreduce.job.user.classpath.first=true");
    Probe larger =
        probe(1, 1)
            .hold("map")
            .submit(
                session.target(),
                "-Dmapreduce.map.memory.mb=1536",
                "-Dmapreduce.map.java.opts=-Xmx99m");

    larger.awaitPassages("map", 1);
    Yarn.Container worker = session.application().workerOf(larger.gates.passages("map").get(0));
    assertThat(worker.memoryMb()).isEqualTo(1536);
    assertThat(ProcessHandle.of(worker.pid()).orElseThrow().info().commandLine().orElseThrow())
        .contains("-Xmx99m");
    larger.release();
    larger.assertRightOutput();
    fresh.assertRightOutput();
    assertThat(Stream.concat(fresh.pids("map").stream(), fresh.pids("reduce").stream()))
        .hasSize(3)
        .doesNotHaveDuplicates()
        .noneMatch(warm::contains);
  }

  @Test
  void aFreeWorkerGoesToTheHigherPriorityAndHadoopsToolsSeeAndKillJobs() throws Exception {
    Probe first = occupy(3, "map-0", "map-1", "map-2");
    Probe low = probe(1, 1).submit(session.target(), "-Dmapreduce.job.priority=LOW");
    Probe high = probe(1, 1).hold("map").submit(session.target(), "-Dmapreduce.job.priority=HIGH");

    first.gates.release("map-0");

    high.awaitPassages("map", 1);
    assertThat(low.gates.passages("map")).isEmpty();
    assertThat(first.gates.passages("map")).as("no attempt was preempted").hasSize(3);
    Launched list = clients.mapredJob(session.target(), "-list");
    Launched status = clients.mapredJob(session.target(), "-status", high.application.jobId());
    assertThat(list.expectExit(0).out())
        .contains("Total jobs:3", first.application.jobId(), low.application.jobId());
    assertThat(status.expectExit(0).out()).contains("Job state: RUNNING", "Number of maps: 1");

    Launched kill = clients.mapredJob(session.target(), "-kill", first.application.jobId());

    assertThat(kill.expectExit(0).out()).contains("Killed job");
    assertThat(first.client.expectExit(1).err()).contains("KILLED");
    assertThat(hdfs.names(first.output)).isEmpty();
    high.release();
    high.assertRightOutput();
    low.assertRightOutput();
  }

  @Test
  void twoCrashesInARowRerunNothingOfAnyJob() throws Exception {
    Probe earlier = probe(1, 1).submit(session.target());
    earlier.assertRightOutput();
    // First, or a reducer of the other would take the third worker, only to be preempted.
    Probe reducing =
        probe(2, 1)
            .hold("reduce")
            .start(session.target(), "-Dmapreduce.job.reduce.slowstart.completedmaps=1");
    reducing.awaitSubmitted().awaitPassages("reduce", 1);
    Probe mapping = probe(4, 2).hold("map-2", "map-3").submit(session.target());
    mapping.awaitPassages("map", 4);

    session.application().endMaster("KILL");
    mapping.awaitRestart("2 running attempts", "2 finished tasks");
    reducing.awaitRestart("1 running attempt", "2 finished tasks");
    SteeredExecutor.holdLaunches();
    session.application().endMaster("KILL");
    // These go on with no master to tell, and this one finds none to submit to.
    mapping.release();
    reducing.release();
    Probe later = probe(1, 1).start(session.target());
    until("its input is written", () -> hdfs.exists(later.output + ".input"));
    SteeredExecutor.releaseLaunches();

    for (Probe job : List.of(mapping, reducing, later)) {
      job.assertRightOutput();
      job.assertEachTaskRanOnce();
    }
    assertThat(mapping.replay().get("masterRestarts").asInt()).isEqualTo(2);
    assertThat(
            clients
                .mapredJob(session.target(), "-status", earlier.application.jobId())
                .expectExit(0)
                .out())
        .contains("Job state: SUCCEEDED", "Map input records=1");
    until("the staging folder is gone", () -> !hdfs.exists(mapping.application.staging()));
  }

  @Test
  void yarnsProxyShowsTheSessionButCannotChangeIt() throws Exception {
    URI api = URI.create(session.inYarn().getTrackingUrl()).resolve("api/v1/");
    URI direct = URI.create(session.inYarn().getOriginalTrackingUrl()).resolve("api/v1/");

    HttpURLConnection read = (HttpURLConnection) api.resolve("workers").toURL().openConnection();
    HttpURLConnection stop =
        (HttpURLConnection) direct.resolve("shutdown").toURL().openConnection();
    stop.setRequestMethod("POST");

    assertThat(read.getResponseCode()).isEqualTo(200);
    assertThat(read.getInputStream()).asString(UTF_8).contains("container_");
    // From the proxy's own address, since all is on loopback here.
    assertThat(stop.getResponseCode()).isIn(401, 403);
  }

  @Test
  void aJobThatTheProxyMustNotShowIsRefused() throws Exception {
    Probe job = probe(1, 1).start(session.target(), "-Dmapreduce.cluster.acls.enabled=true");

    assertThat(job.client.expectExit(1).err()).contains("cannot honour mapreduce.job.acl-view-job");
  }

  /** A job that holds so many workers, each in a map. */
  private Probe occupy(int workers, String... points) throws Exception {
    Probe job = probe(workers, 1).hold(points).submit(session.target());
    job.awaitPassages("map", workers);
    return job;
  }
}

package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.signal;
import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.RepriseCommand;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.jupiter.api.Test;

/** A session's life, from {@code reprise session start} to its end. */
class SessionCommandIT extends OnCluster {
  private static final String UNKNOWN = "application_1700000000000_0001";

  @Test
  void underTlsASessionGrowsShrinksOutlivesItsMasterAndIsStopped() throws Exception {
    RepriseCommand reprise = clients.reprise();
    Path password = Files.writeString(scratch.resolve("password"), "for the test\n");
    YarnSession session =
        YarnSession.start(
            cluster,
            clients,
            "--name=nightly",
            "--min-workers=1",
            "--max-workers=2",
            "--worker-idle=1s",
            "--key-store=" + keyStore("for the test"),
            "--key-store-password-file=" + password);
    Launched list = reprise.start("session", "list");
    Probe job = probe(3, 1).hold("map").submit(session.target());
    assertThat(list.expectExit(0).out())
        .matches(session.id() + "\tRUNNING\t\\S+\t\\S*default\thttps://\\S+\tnightly\n");

    job.awaitPassages("map", 2);
    session.application().endMaster("KILL");
    job.awaitRestart("2 running attempts", "0 finished tasks");
    assertThat(session.application().workers()).hasSize(2);
    assertThat(yarn.hasOutstandingRequests(session.id())).isFalse();
    job.release();
    job.assertRightOutput();
    job.assertEachTaskRanOnce();
    session.awaitWorkers(1);

    Probe unfinished = probe(1, 1).hold("map").submit(session.target());
    unfinished.awaitPassages("map", 1);
    assertThat(job.pids("map")).containsAll(unfinished.pids("map"));
    assertThat(reprise.run(0, "session", "stop", session.id()).out()).isEmpty();

    assertThat(yarn.unfinishedApplications()).isEmpty();
    assertThat(session.inYarn().getFinalApplicationStatus())
        .isEqualTo(FinalApplicationStatus.SUCCEEDED);
    assertThat(unfinished.client.expectExit(1).err()).contains("its session ended");
    assertThat(hdfs.names(unfinished.output)).isEmpty();
    assertThat(hdfs.exists(unfinished.application.staging())).isFalse();
    assertThat(hdfs.exists(session.folder())).isFalse();
    assertThat(
            clients
                .mapredJob(session.target(), "-status", job.application.jobId())
                .expectExit(0)
                .out())
        .contains("Job state: SUCCEEDED");
  }

  @Test
  void underJobAclsYarnsProxyIsShownNothing() throws Exception {
    YarnSession session =
        YarnSession.start(
            cluster, clients, "--min-workers=0", "-Dmapreduce.cluster.acls.enabled=true");
    URI jobs = URI.create(session.inYarn().getOriginalTrackingUrl()).resolve("api/v1/jobs");

    // From the proxy's own address, since all is on loopback here.
    assertThat(((HttpURLConnection) jobs.toURL().openConnection()).getResponseCode())
        .isEqualTo(401);
  }

  @Test
  void anIdleSessionEndsAndThenRefusesJobs() throws Exception {
    YarnSession session =
        YarnSession.start(cluster, clients, "--min-workers=0", "--idle-timeout=1s");

    assertThat(session.awaitEnd()).contains("no job for 1 s");

    Probe job = probe(1, 1).start(session.target());
    clients.reprise().run(0, "session", "stop", session.id());
    assertThat(job.client.expectExit(1).err())
        .contains(session.id() + " is FINISHED", "no job for 1 s");
    assertThat(hdfs.exists(session.folder())).isFalse();
  }

  @Test
  void wrongIdsAndQueuesAreNamed() throws Exception {
    List<String> folders = sessionFolders();
    RepriseCommand reprise = clients.reprise();

    Launched misspelt = reprise.start("session", "stop", "application_1");
    Launched unknown = reprise.start("session", "stop", UNKNOWN);
    Probe job = probe(1, 1).start("-Dreprise.target=" + UNKNOWN);
    Launched queue = YarnSession.launch(clients, "--queue=nowhere");

    assertThat(misspelt.expectExit(2).err()).contains("'application_1' is no application id");
    assertThat(unknown.expectExit(1).lastErrorLine()).contains("YARN knows no " + UNKNOWN);
    assertThat(job.client.expectExit(1).err()).contains("YARN knows no " + UNKNOWN);
    assertThat(queue.expectExit(1).lastErrorLine()).contains("unknown queue: nowhere");
    assertThat(queue.out()).isEmpty();
    assertThat(sessionFolders()).isSubsetOf(folders);
  }

  @Test
  void aSessionThatWaitsInAFullQueueIsWithdrawnWithItsCommandOrStopped() throws Exception {
    // The other node has no room for a master of this size, either.
    YarnSession first = YarnSession.start(cluster, clients, "--master-memory=1536");
    first.awaitWorkers(1);
    Launched interrupted = YarnSession.launch(clients, "--master-memory=2048");
    Launched stopped = YarnSession.launch(clients, "--master-memory=2048");
    until("both wait", () -> yarn.unfinishedApplications().size() == 3);
    interrupted.awaitError("Waiting for a master");

    signal("TERM", interrupted.pid());
    interrupted.awaitExit();
    List<ApplicationId> left =
        yarn.unfinishedApplications().stream().filter(id -> !id.equals(first.id())).toList();
    assertThat(left).hasSize(1);
    Launched stop = clients.reprise().run(0, "session", "stop", left.get(0));

    assertThat(stop.err()).doesNotContain("has not ended");
    assertThat(stopped.expectExit(1).err()).contains("ended before it took jobs");
    assertThat(interrupted.out() + stopped.out()).isEmpty();
    assertThat(sessionFolders()).containsExactly(first.id().toString());
  }

  @Test
  void aMasterThatCannotStartFailsTheCommand() throws Exception {
    Launched start =
        YarnSession.launch(clients, "-Dyarn.app.mapreduce.am.command-opts=-XX:+NoSuchOption");

    assertThat(start.expectExit(1).err()).contains("could not start", "NoSuchOption");
    assertThat(yarn.unfinishedApplications()).isEmpty();
  }

  private static List<String> sessionFolders() throws Exception {
    return hdfs.exists(YarnSession.ALL_FOLDERS) ? hdfs.names(YarnSession.ALL_FOLDERS) : List.of();
  }

  private Path keyStore(String password) throws Exception {
    Path store = scratch.resolve("key.p12");
    ProcessBuilder keytool =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
            "-genkeypair",
            "-keyalg",
            "EC",
            "-dname",
            "CN=localhost",
            "-keystore",
            store.toString(),
            "-storepass",
            password);
    new Launched(keytool, scratch).expectExit(0);
    return store;
  }
}

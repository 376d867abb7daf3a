package dev.reprise.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.RepriseCommand;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A job needs its user's ticket to be submitted, and from then on only its tokens. */
class KerberosIT extends OnSecureCluster {
  private static final String HDFS_TOKEN = "HDFS_DELEGATION_TOKEN";
  private static final String FOR_HISTORY_SERVER = "/staging/history/done_intermediate/" + OWNER;

  @Test
  void aJobRunsOnBothNodesWithTokensAlone() throws Exception {
    Probe job = probeAmidMaps();
    List<Yarn.Container> workers = job.application.workers();
    int fetches = LoopbackShuffle.connections();

    assertThat(workers)
        .extracting(Yarn.Container::node)
        .hasSameElementsAs(cluster.yarn().nodeNames());
    assertHoldsOnly(job.application.master(), HDFS_TOKEN, "YARN_AM_RM_TOKEN");
    for (Yarn.Container worker : workers) {
      assertHoldsOnly(worker, HDFS_TOKEN, "mapreduce.job");
    }
    job.release();
    job.assertSucceededWithoutRerun(0);
    assertThat(LoopbackShuffle.connections()).isGreaterThanOrEqualTo(fetches + 2);
    assertThat(cluster.hdfs().list(job.output)).allMatch(file -> file.getOwner().equals(OWNER));
  }

  @Test
  void aCrashDuringTheMapsRerunsNothingAndTheHistoryHoldsNoSecret() throws Exception {
    // Reducers of another size need new containers, which the second master must launch.
    Probe job = probeAmidMaps("-Dmapreduce.reduce.memory.mb=512");
    List<Yarn.Container> mappers = job.application.workers();
    List<String> secrets = new ArrayList<>(ContainerSecrets.of(mappers.get(0)).spellings());
    secrets.addAll(ContainerSecrets.of(job.application.master()).spellings());

    job.application.endMaster("KILL");

    job.awaitRestart("3 running attempts", "3 finished tasks");
    secrets.addAll(ContainerSecrets.of(job.application.master()).spellings());
    job.release();
    job.assertSucceededWithoutRerun(1);
    assertThat(job.gates.passages("reduce"))
        .noneMatch(reduce -> mappers.stream().anyMatch(mapper -> mapper.pid() == reduce.pid()));
    assertThat(ContainerSecrets.text(cluster.hdfs().read(job.application.history())))
        .contains(job.application.jobId())
        .doesNotContain(secrets);
    List<String> published =
        cluster.hdfs().names(FOR_HISTORY_SERVER).stream()
            .filter(name -> name.startsWith(job.application.jobId()))
            .toList();
    assertThat(published).anyMatch(name -> name.endsWith(".jhist"));
    for (String name : published) {
      assertThat(ContainerSecrets.text(cluster.hdfs().read(FOR_HISTORY_SERVER + "/" + name)))
          .as(name)
          .doesNotContain(secrets);
    }
  }

  @Test
  void aClientWithoutATicketIsRefused() throws Exception {
    cluster.hdfs().write(home + "/in", "to be\n");

    Launched client =
        withoutTicket
            .reprise()
            .run(
                1,
                "jar",
                "-Dreprise.target=yarn",
                RepriseCommand.EXAMPLES,
                "wordcount",
                home + "/in",
                home + "/out");

    assertThat(client.lastErrorLine()).contains("cannot authenticate via:[TOKEN, KERBEROS]");
    assertThat(cluster.yarn().unfinishedApplications()).isEmpty();
    assertThat(cluster.hdfs().names(home)).containsExactly("in");
  }

  /** Three maps have finished, and the three workers are each held in another. */
  private Probe probeAmidMaps(String... options) throws Exception {
    Probe job = probe(6, 2).hold("map-3", "map-4", "map-5").submit(options);
    job.awaitPassages("map", 6);
    return job;
  }

  private static void assertHoldsOnly(Yarn.Container container, String... tokenKinds)
      throws Exception {
    ContainerSecrets secrets = ContainerSecrets.of(container);
    assertThat(secrets.tokenKinds()).containsExactlyInAnyOrder(tokenKinds);
    assertThat(secrets.environment().keySet()).noneMatch(name -> name.startsWith("KRB5"));
  }
}

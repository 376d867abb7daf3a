package dev.reprise.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Guest;
import dev.reprise.system.Launched;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** Other frameworks than MapReduce, on YARN. */
class EmbeddersOnYarnIT extends OnCluster {
  private Guest guest() {
    return new Guest(scratch, cluster.installation().confFolder());
  }

  @Test
  void anEnginesOwnApplicationOutlivesItsCrashButNotItsClose() throws Exception {
    try (Launched first = guest().start("yarn", "held")) {
      first.awaitWhileAlive("the task runs", () -> Files.exists(scratch.resolve("began")));
      try (Launched rival = guest().start("yarn", "held")) {
        assertThat(rival.expectExit(1).err()).contains("is still alive");
      }
      first.crash();
    }
    assertThat(yarn.unfinishedApplications()).hasSize(1);
    Files.createFile(scratch.resolve("open"));

    assertThat(guest().run("yarn", "held", "greetings"))
        .containsExactly("held: attempt 0 of 1", Guest.GREETINGS);
    assertThat(yarn.unfinishedApplications()).isEmpty();
  }

  @Test
  void aSessionRunsAnEnginesJobs() throws Exception {
    YarnSession session = YarnSession.start(cluster, clients);

    assertThat(guest().run(session.id(), "greetings")).containsExactly(Guest.GREETINGS);
    assertThat(yarn.unfinishedApplications()).containsExactly(session.id());
  }

  @Test
  void aGraphOfProgramsGetsAnApplicationOfItsOwn() throws Exception {
    Files.writeString(
        scratch.resolve("job.json"),
        """
        {"id": "where", "directory": "%s", "stages": [{"name": "ask", "shell": "echo $CONTAINER_ID > container"}]}
        """
            .formatted(scratch));

    assertThat(clients.reprise().run(0, "submit", "job.json", "--target", "yarn").out())
        .isEqualTo("where SUCCEEDED\n");
    assertThat(scratch.resolve("container")).content().startsWith("container_");
    assertThat(yarn.unfinishedApplications()).isEmpty();
  }
}

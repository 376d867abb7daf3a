package dev.reprise.system.standalone;

import static dev.reprise.system.Launched.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Guest;
import dev.reprise.system.Launched;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Other frameworks than MapReduce, on workers that Reprise's engine has not started. */
class EmbeddersIT extends OnNodes {
  @Test
  void aSessionRunsClassesAndProgramsThatItsWorkersLack() throws Exception {
    master();
    box.node("node", url, 1);

    assertThat(new Guest(box.folder, null).run(url, "runner", "greetings", "cancelled", "twin"))
        .containsExactly(
            "runner: alone[]",
            Guest.GREETINGS,
            "cancelled: true KILLED it was cancelled",
            "twin: the master has no speculation policy named 'eager'");

    Files.writeString(box.folder.resolve("words.txt"), "zwölf");
    Path result = box.folder.resolve("result");
    Files.writeString(
        box.folder.resolve("job.json"),
        """
        {"id": "programs", "files": {"words": "words.txt"}, "env": {"OUT": "%s"}, "stages": [
          {"name": "copy", "tasks": 2, "command": ["cp", "words", "${REPRISE_RESULT}"]},
          {"name": "join", "after": "copy", "shell": "cat \\"$REPRISE_INPUTS\\"/copy/* >> \\"$OUT\\""}
        ]}
        """
            .formatted(result));
    assertThat(box.reprise.run(0, "submit", "job.json", "--target", url, "--detach").out())
        .isEqualTo("programs\n");
    Launched again = box.reprise.run(0, "submit", "job.json", "--target", url);
    assertThat(again.err()).contains("has a job programs already");
    assertThat(again.out()).isEqualTo("programs SUCCEEDED\n");
    assertThat(result).hasBinaryContent("zwölfzwölf".getBytes(UTF_8));
  }

  @Test
  void aFrameworkBringsItsOwnWorkersAndItsOwnPolicy() throws Exception {
    assertThat(new Guest(box.folder, null).run("provided", "greetings", "twin", "unknown-policy"))
        .containsExactly(
            Guest.GREETINGS,
            "twin: attempt 1 by [eager]",
            "unknown-policy: the master has no speculation policy named 'nobody's'");

    assertThat(box.folder.resolve("child-1-2.log")).exists();
    until(
        "its workers have ended",
        () ->
            ProcessHandle.allProcesses()
                .noneMatch(
                    process ->
                        process.info().commandLine().orElse("").contains(box.folder + "/node")));
  }
}

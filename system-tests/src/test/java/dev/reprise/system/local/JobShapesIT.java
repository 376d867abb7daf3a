package dev.reprise.system.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.RepriseCommand;
import dev.reprise.system.jobs.local.OldApiWordCount;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Jobs without reducers, without input, or with awkward paths. */
class JobShapesIT extends InSandbox {
  @Test
  void aMapOnlyJobCommitsOnePartForEachMap() throws Exception {
    box.probe(3, 0).expectExit(0);

    assertThat(Folders.names(box.out))
        .filteredOn(name -> !name.endsWith(".crc"))
        .containsExactly("_SUCCESS", "part-m-00000", "part-m-00001", "part-m-00002");
    assertThat(Folders.partLines(box.out))
        .hasSize(150)
        .filteredOn(line -> line.startsWith("key7\t"))
        .containsExactlyInAnyOrder("key7\t1001", "key7\t4001", "key7\t9001");
  }

  @Test
  void anEmptyInputFolderGivesAnEmptyCommittedOutput() throws Exception {
    Files.createDirectory(box.folder.resolve("in"));

    reprise.run(0, "example", "wordcount", "in", "out");

    assertThat(box.out.resolve("part-r-00000")).isEmptyFile();
    assertThat(box.out.resolve("_SUCCESS")).exists();
  }

  @Test
  void everyPathMayHoldSpaces() throws Exception {
    Path work = Files.createDirectory(box.folder.resolve("my work"));
    Files.writeString(Files.createDirectory(work.resolve("my text")).resolve("a file"), "b a b\n");
    Files.copy(box.jar, work.resolve("my jobs.jar"));
    // REPRISE_OPTS is split at spaces, so it cannot name this folder.
    RepriseCommand there =
        new RepriseCommand(work, Map.of("REPRISE_OPTS", "-Djava.io.tmpdir=" + box.folder));

    there.run(
        0,
        "jar",
        "-Dreprise.state.dir=my state",
        "-Dreprise.history.dir=my past",
        "my jobs.jar",
        OldApiWordCount.class.getName(),
        "my text",
        "my counts");

    assertThat(Folders.partLines(work.resolve("my counts"))).containsExactly("a\t1", "b\t2");
    Path history = Folders.find(work.resolve("my past"), "job_.*\\.events").get(0);
    assertThat(there.replay("my state"))
        .isEqualTo(there.replay(history))
        .singleElement()
        .satisfies(job -> assertThat(job.get("state").asText()).isEqualTo("SUCCEEDED"));
  }
}

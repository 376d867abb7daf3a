package dev.reprise.system.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.JobJar;
import dev.reprise.system.Launched;
import dev.reprise.system.RepriseCommand;
import dev.reprise.system.jobs.local.LookupMapper;
import dev.reprise.system.jobs.local.OldApiWordCount;
import dev.reprise.system.local.library.Shout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Jobs that use more of Hadoop than its examples do. */
class JobShapesIT extends InSandbox {
  @Test
  void anOldApiJobCombinesAndCounts() throws Exception {
    Files.writeString(box.folder.resolve("in"), "to be or not to be\nto do\n");

    Launched run =
        reprise.run(
            0,
            "jar",
            "-Dmapreduce.job.maps=1",
            box.jar,
            OldApiWordCount.class.getName(),
            "in",
            "out");

    assertThat(Folders.partLines(box.out))
        .containsExactly("be\t2", "do\t1", "not\t1", "or\t1", "to\t3");
    assertThat(run.out()).isEqualTo("2 lines\n");
    assertThat(Messages.counters(run))
        .contains(
            "Combine input records=8",
            "Combine output records=5",
            "of length 2=7",
            "of length 3=1");
  }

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
  void everyAttemptOfAWorkerFindsFilesAndLibjars() throws Exception {
    Files.write(box.folder.resolve("list.txt"), List.of("ada", "grace", "ada"));
    JobJar.pack(Shout.class.getPackageName(), box.folder.resolve("library.jar"));

    box.probe(
            3,
            1,
            Sandbox.mapper(LookupMapper.class),
            "-Dreprise.local.workers=1",
            "-files",
            "list.txt#" + LookupMapper.LINK,
            "-libjars",
            "library.jar")
        .expectExit(0);

    assertThat(Folders.partLines(box.out)).containsExactly("ADA\t2", "GRACE\t1");
  }

  @Test
  void compressedMapOutputIsSmallerAndGivesTheSameAnswer() throws Exception {
    Launched run = box.probe(3, 2, "-Dmapreduce.map.output.compress=true").expectExit(0);

    box.assertProbeSucceeded(3);
    assertThat(counter(run, "Reduce shuffle bytes"))
        .isPositive()
        .isLessThan(counter(run, "Map output bytes") / 2);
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

  private static long counter(Launched run, String name) throws IOException {
    return Messages.counters(run).stream()
        .filter(line -> line.startsWith(name + "="))
        .mapToLong(line -> Long.parseLong(line.substring(name.length() + 1)))
        .findFirst()
        .orElseThrow();
  }
}

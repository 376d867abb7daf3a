package dev.reprise.system.differential;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.differential.BothSides.Runs;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;

/** Hadoop's test jobs, Streaming and DistCp. */
class ToolsIT extends OnBothFrameworks {
  private static final Path TEST_JOBS =
      TOOLS.resolve("hadoop-mapreduce-client-jobclient-tests.jar");
  private static final Path STREAMING = TOOLS.resolve("hadoop-streaming.jar");
  private static final Path DISTCP = TOOLS.resolve("hadoop-distcp.jar");

  @Test
  void sleepJob() throws Exception {
    withoutDriver("SleepJob", 0, "-m", 1, "-r", 3, "-mt", 1, "-rt", 1)
        .countTheSame("Map input records=1", "Shuffled Maps =3");
  }

  @Test
  void failJobFailsInEitherPhase() throws Exception {
    for (String phase : List.of("-failMappers", "-failReducers")) {
      Runs runs = withoutDriver("FailJob", 1, phase);

      assertThat(List.of(runs.stock(), runs.reprise()))
          .allSatisfy(
              run -> assertThat(run.err()).contains("failed with state FAILED", "Intentional"));
    }
  }

  @Test
  void streamingRunsShippedScriptsThatCount() throws Exception {
    both.write(
        "split.sh",
        List.of(
            "echo reporter:counter:Scripts,Maps,1 >&2",
            "echo reporter:counter:Scripts,$(basename \"$mapreduce_map_input_file\"),1 >&2",
            "tr -s ' \\t' '\\n\\n'"));

    both.jar(
            STREAMING,
            "-files",
            "split.sh",
            "-input",
            "text",
            "-output",
            "out",
            "-mapper",
            "sh split.sh",
            "-reducer",
            "uniq -c",
            "-numReduceTasks",
            2)
        .countTheSame(ALL_LINES_READ, "Maps=3", "2.txt=1");

    assertThat(partLines(both.same("out"))).hasSize(71);
  }

  @Test
  void streamingSortsAndPartitionsByFields() throws Exception {
    both.jar(
            STREAMING,
            "-Dstream.num.map.output.key.fields=2",
            "-Dmapreduce.partition.keypartitioner.options=-k1,1",
            "-Dmapreduce.partition.keycomparator.options=-k1,1 -k2.2,2nr",
            "-Dmapreduce.job.output.key.comparator.class="
                + "org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator",
            "-input",
            "text",
            "-output",
            "out",
            "-mapper",
            "cat",
            "-reducer",
            "cat",
            "-partitioner",
            "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner",
            "-numReduceTasks",
            3)
        .countTheSame("Reduce output records=600");

    assertThat(partLines(both.same("out"))).hasSize(600);
  }

  @Test
  void distCpCopiesAndThenUpdates() throws Exception {
    both.write("text/below/deep.txt", List.of("deep"));
    both.write("text/below/other.txt", List.of("other"));

    assertSameCopy(both.jar(DISTCP, "-m", 3, "text", "copy"), "Files Copied=5");

    both.write("text/2.txt", List.of("changed"));
    both.write("copy/stale.txt", List.of("stale"));
    assertSameCopy(
        both.jar(DISTCP, "-update", "-delete", "-strategy", "dynamic", "-m", 3, "text", "copy"),
        "Files Copied=1",
        "Files Skipped=4");
  }

  /** Its other counters measure time, or a listing whose path differs. */
  private void assertSameCopy(Runs runs, String... counters) throws Exception {
    assertThat(both.same("copy")).isEqualTo(both.stock.contents("text"));
    assertThat(runs.reprise().counters())
        .filteredOn(
            counter -> counter.matches("(Bytes (Copied|Expected|Skipped)|Files|DIR|Map ).*"))
        .isSubsetOf(runs.stock().counters())
        .contains(counters);
  }

  /** Drops the jar's main class, which needs classes that are not published with it. */
  private Runs withoutDriver(String job, int status, Object... arguments) throws Exception {
    Path jar = Files.copy(TEST_JOBS, folder.resolve("jobs.jar"), REPLACE_EXISTING);
    try (FileSystem entries = FileSystems.newFileSystem(jar)) {
      Files.delete(entries.getPath(JarFile.MANIFEST_NAME));
    }
    List<Object> all = new ArrayList<>(List.of(jar, "org.apache.hadoop.mapreduce." + job));
    all.addAll(List.of(arguments));
    return both.run(status, "jar", all.toArray());
  }
}

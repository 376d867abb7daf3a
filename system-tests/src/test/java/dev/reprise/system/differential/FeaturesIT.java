package dev.reprise.system.differential;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.reprise.system.JobJar;
import dev.reprise.system.differential.BothSides.Runs;
import dev.reprise.system.jobs.local.ControlledJobs;
import dev.reprise.system.jobs.local.OldApiWordCount;
import dev.reprise.system.jobs.local.SideDataJob;
import dev.reprise.system.jobs.local.TopScoresJob;
import dev.reprise.system.jobs.local.TwoSourcesJob;
import dev.reprise.system.local.library.Shout;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What jobs use of Hadoop beyond its examples. */
class FeaturesIT extends OnBothFrameworks {
  private static final String CODECS = "org.apache.hadoop.io.compress.";

  private Path jar;

  @BeforeEach
  void packJobs() throws Exception {
    jar = JobJar.create(folder);
  }

  @Test
  void filesArchivesLibjarsAndCacheLinks() throws Exception {
    both.write("one.txt", List.of("file"));
    both.write("two.txt", List.of("link"));
    Path archive = folder.resolve("bundle.zip");
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(archive))) {
      zip.putNextEntry(new ZipEntry("inner/word"));
      zip.write("archive\n".getBytes(StandardCharsets.UTF_8));
    }
    Path library = JobJar.pack(Shout.class.getPackageName(), folder.resolve("library.jar"));
    // LocalJobRunner leaves the job's classes in the client's loader, which cannot see -libjars.
    both.stock.environment().put("HADOOP_CLASSPATH", library.toString());

    both.jar(
            jar,
            SideDataJob.class.getName(),
            "-files",
            "one.txt",
            "-archives",
            archive + "#unpacked",
            "-libjars",
            library,
            "text",
            "out",
            "two.txt#renamed",
            "one.txt",
            "renamed",
            "unpacked/inner/word")
        .countTheSame(ALL_LINES_READ);

    assertThat(partLines(both.same("out"))).containsExactly("ARCHIVE\t9", "FILE\t9", "LINK\t9");
  }

  @Test
  void compressedMapOutputAndOutputThatTheNextJobReads() throws Exception {
    both.example(
            "wordcount",
            "-Dmapreduce.map.output.compress=true",
            "-Dmapreduce.map.output.compress.codec=" + CODECS + "SnappyCodec",
            "-Dmapreduce.output.fileoutputformat.compress=true",
            "-Dmapreduce.output.fileoutputformat.compress.codec=" + CODECS + "GzipCodec",
            "-Dmapreduce.job.reduces=2",
            "text",
            "packed")
        .countTheSame(ALL_LINES_READ);
    both.example(
            "wordcount",
            "-Dmapreduce.map.output.compress=true",
            "-Dmapreduce.output.fileoutputformat.compress=true",
            "-Dmapreduce.output.fileoutputformat.compress.codec=" + CODECS + "BZip2Codec",
            "packed",
            "out")
        .countTheSame("Map input records=71");

    assertThat(both.same("packed")).containsKeys("part-r-00000.gz", "part-r-00001.gz");
    assertThat(both.same("out")).containsKey("part-r-00000.bz2");
  }

  @Test
  void aKeyWithItsOwnComparatorsAndPartitioner() throws Exception {
    both.jar(jar, TopScoresJob.class.getName(), "text", "out")
        .countTheSame(ALL_LINES_READ, "Reduce input groups=50");

    assertThat(partLines(both.same("out"))).hasSize(50);
  }

  @Test
  void multipleInputsAndMultipleOutputs() throws Exception {
    both.write("labels/list", List.of("w1\tone", "w2\ttwo", "nowhere\tnone"));

    both.jar(jar, TwoSourcesJob.class.getName(), "text", "labels", "out")
        .countTheSame("Map input records=603", "labelled=3");

    assertThat(both.same("out").keySet())
        .contains("seen-m-00000", "unlabelled/words-r-00000", "labelled-r-00001")
        .noneMatch(name -> name.startsWith("part-"));
  }

  @Test
  void jobControlRunsChainsSideBySideAndThenTheirSuccessor() throws Exception {
    Runs runs = both.jar(jar, ControlledJobs.class.getName(), "text", "out");

    assertThat(runs.sameLines(".*")).hasSize(3).allMatch(line -> line.contains("SUCCESS"));
    assertThat(both.same("out").get("last/part-r-00000")).contains("w1\t2");
  }

  @Test
  void theOldApiWithACombinerAndCounters() throws Exception {
    Runs runs = both.jar(jar, OldApiWordCount.class.getName(), "text", "out");

    runs.countTheSame("Combine input records=1200", "LINES=600");
    assertThat(runs.sameLines(".*")).containsExactly("600 lines");
    assertThat(partLines(both.same("out"))).hasSize(70);
  }

  @Test
  void theManifestCommitter() throws Exception {
    both.example(
            "wordcount",
            "-Dmapreduce.outputcommitter.factory.scheme.file="
                + "org.apache.hadoop.mapreduce.lib.output.committer.manifest.ManifestCommitterFactory",
            "-Dmapreduce.job.reduces=3",
            "text",
            "out")
        .countTheSame(ALL_LINES_READ);

    SortedMap<String, String> expected = both.stock.contents("out");
    SortedMap<String, String> observed = both.reprise.contents("out");
    // Its _SUCCESS is a report, with times and ids.
    for (String report : List.of(expected.remove("_SUCCESS"), observed.remove("_SUCCESS"))) {
      JsonNode success = new ObjectMapper().readTree(report);
      assertThat(success.get("committer").asText()).endsWith("ManifestCommitter");
      assertThat(success.get("filenames")).hasSize(3);
    }
    assertThat(observed).isEqualTo(expected).hasSize(3);
  }
}

package dev.reprise.system.differential;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.RepriseCommand;
import dev.reprise.system.differential.BothSides.Runs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every program of Hadoop's examples jar but {@code sudoku}, which submits no job. */
class ExamplesIT extends OnBothFrameworks {
  private static final String THREE_REDUCERS = "-Dmapreduce.job.reduces=3";
  private static final String TEXT = "org.apache.hadoop.io.Text";
  private static final String KEY_VALUE_LINES =
      "org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat";
  private static final String LINES = "org.apache.hadoop.mapreduce.lib.output.TextOutputFormat";

  @Test
  void theReadmesCommandCountsTheWordsOfTheManual() throws Exception {
    assertThat(RepriseCommand.HOME.resolve("README.md"))
        .content(UTF_8)
        .contains("bin/reprise example wordcount docs out");

    Runs runs = both.example("wordcount", RepriseCommand.HOME.resolve("docs"), "out");

    runs.countTheSame("Failed Shuffles=0");
    assertThat(both.same("out").get("part-r-00000")).contains("Reprise\t");
    assertThat(runs.reprise().out()).isEmpty();
    assertThat(runs.reprise().err()).contains("map 100% reduce 100%", "completed successfully");
    assertThat(both.reprise.folder().toFile().list())
        .as("temporary folders")
        .noneMatch(name -> name.startsWith("reprise-"));
    assertThat(both.reprise.contents(".reprise/history").keySet())
        .singleElement()
        .asString()
        .matches("job_\\d+_0001\\.events");
  }

  @Test
  void wordCountWithMapsThatSpillAgainAndAgainIntoOneSortBuffer() throws Exception {
    Random random = new Random(2);
    for (int file = 0; file < 3; file++) {
      both.write(
          "large/" + file, random.ints(400_000, 0, 100_000).mapToObj(word -> "w" + word).toList());
    }

    both.example(
            "-Dreprise.state.dir=state",
            "wordcount",
            "-Dmapreduce.task.io.sort.mb=3",
            THREE_REDUCERS,
            "large",
            "out")
        .countTheSame("Map input records=1200000");

    assertThat(both.same("out")).hasSize(4);
    List<String> log =
        Files.readAllLines(both.reprise.folder().resolve("state/logs/worker-1-1.log"));
    assertThat(log)
        .filteredOn(line -> line.matches(".*collector class = .*RepriseCollector"))
        .hasSize(3);
    assertThat(log).filteredOn(line -> line.endsWith("Finished spill 3")).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource({
    "multifilewc text out, 71",
    "wordmean text out, 2",
    "wordmedian text out, 3",
    "wordstandarddeviation text out, 3",
    "aggregatewordcount text out 2 textinputformat, 71"
  })
  void wordStatistics(String command, int lines) throws Exception {
    both.example((Object[]) command.split(" ", -1)).countTheSame(ALL_LINES_READ).sameLines(".*");

    assertThat(partLines(both.same("out"))).hasSize(lines);
  }

  @Test
  void aggregateWordHist() throws Exception {
    both.example("aggregatewordhist", "text", "out", 1, "textinputformat")
        .countTheSame(ALL_LINES_READ);

    assertThat(partLines(both.same("out"))).singleElement().asString().startsWith("WORD_HISTOGRAM");
  }

  @Test
  void grepChainsTwoJobs() throws Exception {
    both.example("grep", "text", "out", "x1[0-9]")
        .submitted(2)
        .withoutSplitBytes()
        .countTheSame(ALL_LINES_READ);

    assertThat(partLines(both.same("out"))).hasSize(10);
  }

  @Test
  void pi() throws Exception {
    Runs runs = both.example("pi", 4, 1000);

    assertThat(runs.sameLines("Estimated.*")).singleElement().asString().contains("is 3.14");
    runs.withoutSplitBytes().countTheSame("Map output records=8");
  }

  @Test
  void bbp() throws Exception {
    both.example("bbp", 1, 16, 2, "work").countTheSame("Map input records=2");

    assertThat(both.same("work").get("pi.txt")).contains("243F6A88");
  }

  @Test
  void distBbpSubmitsJobsFromTwoThreads() throws Exception {
    Runs runs =
        both.example("distbbp", "-Dpi.job.separation.seconds=0", 100, 2, 1, "m", 2, "work", "sums");

    assertThat(runs.sameLines(".* hex digits\\)")).hasSize(1);
    assertThat(both.reprise.contents(".reprise/history").keySet()).hasSize(14);
  }

  @Test
  void pentomino() throws Exception {
    both.example(
            "pentomino",
            "-Dmapreduce.job.maps=3",
            "-Dmapreduce.pentomino.class=org.apache.hadoop.examples.dancing.Pentomino",
            "out",
            "-depth",
            1,
            "-width",
            3,
            "-height",
            20)
        .countTheSame("Map input records=9", "Reduce output records=4");

    assertThat(partLines(both.same("out"))).isNotEmpty();
  }

  @Test
  void secondarySort() throws Exception {
    Random random = new Random(3);
    for (int file = 0; file < 2; file++) {
      both.write(
          "pairs/" + file,
          random.ints(100, -500, 500).mapToObj(number -> number % 7 + " " + number).toList());
    }

    both.example("secondarysort", THREE_REDUCERS, "pairs", "out")
        .countTheSame("Reduce input groups=13");

    assertThat(partLines(both.same("out"))).hasSize(213);
  }

  @Test
  void join() throws Exception {
    both.write("left/rows", IntStream.range(10, 40).mapToObj(key -> key + "\tl" + key).toList());
    both.write("right/rows", IntStream.range(30, 60).mapToObj(key -> key + "\tr" + key).toList());

    both.example(
            "join",
            "-r",
            2,
            "-inFormat",
            KEY_VALUE_LINES,
            "-outFormat",
            LINES,
            "-outKey",
            TEXT,
            "left",
            "right",
            "out")
        .countTheSame("Reduce output records=10");

    assertThat(partLines(both.same("out"))).contains("35\t[l35,r35]");
  }

  /** The writers take no seed, so only the sizes of what they write can be compared. */
  @Test
  void randomWriterAndThenSortOfOneSidesRecords() throws Exception {
    String prefix = "-Dmapreduce.randomwriter.";
    both.example(
            "randomwriter",
            prefix + "totalbytes=6000",
            prefix + "bytespermap=6000",
            prefix + "minkey=10",
            prefix + "maxkey=10",
            prefix + "minvalue=10",
            prefix + "maxvalue=10",
            "random")
        .countTheSame("RECORDS_WRITTEN=300");
    Path records = both.reprise.folder().resolve("random");

    both.example("sort", "-r", 2, records, "out").countTheSame("Reduce output records=300");

    assertThat(both.same("out")).containsOnlyKeys("_SUCCESS", "part-r-00000", "part-r-00001");
  }

  @Test
  void randomTextWriterStopsAfterOneRecord() throws Exception {
    String prefix = "-Dmapreduce.randomtextwriter.";
    Runs runs =
        both.example("randomtextwriter", prefix + "totalbytes=1", prefix + "bytespermap=1", "out");

    assertThat(List.of(runs.stock(), runs.reprise()))
        .allSatisfy(run -> assertThat(run.counters()).contains("RECORDS_WRITTEN=1"));
    assertThat(both.reprise.contents("out")).containsOnlyKeys(both.stock.contents("out").keySet());
  }

  @Test
  void teraGenSortAndValidate() throws Exception {
    both.example("teragen", 5_000, "rows").countTheSame("Map output records=5000");
    // A sample of all rows, so that the bounds of the parts do not depend on chance.
    both.example(
            "terasort",
            THREE_REDUCERS,
            "-Dmapreduce.terasort.partitions.sample=1000000",
            "rows",
            "sorted")
        .countTheSame("Reduce output records=5000");
    both.example("teravalidate", "sorted", "report").countTheSame("Map input records=5000");

    assertThat(both.same("rows")).hasSize(2);
    assertThat(both.same("sorted")).containsKey("part-r-00002");
    assertThat(partLines(both.same("report"))).singleElement().asString().startsWith("checksum\t");
  }

  /** It makes up its rows, and fails unless the job's sums match them. */
  @Test
  void dbCount() throws Exception {
    for (Side side : both.sides()) {
      side.environment().put("HADOOP_CLASSPATH", Database.JAR.toString());
      try (Database database = new Database(folder);
          Launched run =
              side.start("example", List.of("dbcount", Database.DRIVER, database.url()))) {
        assertThat(run.expectExit(0).err()).contains("completed successfully", "totalPageview=");
      }
    }
  }
}

package dev.reprise.system.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.RepriseCommand;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Hadoop's examples give the results that they give on its own LocalJobRunner. */
class SameAsStockIT extends InSandbox {
  private static final String STOCK = "-Dmapreduce.framework.name=local";
  private static final String DETERMINISTIC_COUNTERS =
      "((Map|Combine|Reduce) (input|output|shuffle)|Input split|Spilled|Shuffled|Merged|Bytes).*";

  @BeforeEach
  void writeText() throws IOException {
    Path text = Files.createDirectory(box.folder.resolve("text"));
    Random random = new Random(1);
    for (int file = 0; file < 3; file++) {
      Files.write(
          text.resolve(file + ".txt"),
          Stream.generate(() -> "w" + random.nextInt(500) + " naïve\tx" + random.nextInt(20))
              .limit(2_000)
              .toList());
    }
  }

  @Test
  void theReadmesCommandCountsTheWordsOfTheManual() throws Exception {
    Path docs = RepriseCommand.HOME.resolve("docs");
    assertThat(RepriseCommand.HOME.resolve("README.md"))
        .content(UTF_8)
        .contains("bin/reprise example wordcount docs out");

    Launched run = reprise.run(0, "example", "wordcount", docs, "out");
    reprise.run(0, "example", STOCK, "wordcount", docs, "stock");

    assertSameParts("out", "stock", 1);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).contains("map 100% reduce 100%", "completed successfully");
    assertThat(box.workers()).isEmpty();
    assertThat(Folders.names(box.folder))
        .as("temporary folders")
        .noneMatch(name -> name.startsWith("reprise-"));
    assertThat(Folders.names(box.folder.resolve(".reprise/history")))
        .singleElement()
        .asString()
        .matches("job_\\d+_0001\\.events");
  }

  @Test
  void wordCountHasTheSameOutputAndCounters() throws Exception {
    String reducers = "-Dmapreduce.job.reduces=3";
    Launched ours = reprise.run(0, "example", "wordcount", reducers, "text", "out");
    Launched stock = reprise.run(0, "example", STOCK, "wordcount", reducers, "text", "stock");

    assertSameParts("out", "stock", 3);
    assertThat(deterministicCounters(ours))
        .contains("Map input records=6000", "Reduce output records=521")
        .isEqualTo(deterministicCounters(stock));
  }

  @Test
  void mapsThatSpillAgainAndAgainShareOneSortBuffer() throws Exception {
    Path large = Files.createDirectory(box.folder.resolve("large"));
    Random random = new Random(2);
    for (int file = 0; file < 3; file++) {
      Files.write(
          large.resolve(file + ".txt"),
          random.ints(400_000, 0, 100_000).mapToObj(word -> "w" + word).toList());
    }
    String small = "-Dmapreduce.task.io.sort.mb=3";

    reprise.run(
        0,
        "example",
        "-Dreprise.local.workers=1",
        "-Dreprise.state.dir=" + box.state,
        "wordcount",
        small,
        "large",
        "out");
    reprise.run(0, "example", STOCK, "wordcount", small, "large", "stock");

    assertSameParts("out", "stock", 1);
    List<String> log = Files.readAllLines(box.state.resolve("logs/worker-1-1.log"));
    assertThat(log)
        .filteredOn(line -> line.matches(".*collector class = .*RepriseSortBuffer"))
        .hasSize(3);
    assertThat(log).filteredOn(line -> line.endsWith("Finished spill 3")).hasSize(3);
    assertThat(log).filteredOn(line -> line.contains("bufvoid = " + (3 << 20))).isNotEmpty();
  }

  @Test
  void grepChainsItsTwoJobs() throws Exception {
    reprise.run(0, "example", "grep", "text", "out", "x1[0-9]");
    reprise.run(0, "example", STOCK, "grep", "text", "stock", "x1[0-9]");

    assertSameParts("out", "stock", 1);
    assertThat(Folders.partLines(box.out)).hasSize(10);
  }

  @Test
  void piHasTheSameEstimate() throws Exception {
    Launched ours = reprise.run(0, "example", "pi", 4, 1000);
    Launched stock = reprise.run(0, "example", STOCK, "pi", 4, 1000);

    assertThat(estimate(ours))
        .startsWith("Estimated value of Pi is 3.14")
        .isEqualTo(estimate(stock));
  }

  @Test
  void teraSortSortsAcrossSeveralReducers() throws Exception {
    generateSortAndValidate("ours", "-Dmapreduce.framework.name=reprise");
    generateSortAndValidate("stock", STOCK);

    assertThat(Folders.parts(box.folder.resolve("ours-sorted")))
        .hasSize(3)
        .allSatisfy(part -> assertThat(part).isNotEmptyFile());
    assertThat(concatenation("ours-sorted"))
        .hasSize(2_000_000)
        .isEqualTo(concatenation("stock-sorted"));
    assertSameParts("ours-report", "stock-report", 1);
    assertThat(Folders.partLines(box.folder.resolve("ours-report")))
        .singleElement()
        .asString()
        .startsWith("checksum\t");
  }

  private void generateSortAndValidate(String name, String framework) throws Exception {
    reprise.run(0, "example", framework, "teragen", 20_000, name + "-rows");
    reprise.run(
        0,
        "example",
        framework,
        "terasort",
        "-Dmapreduce.job.reduces=3",
        name + "-rows",
        name + "-sorted");
    reprise.run(0, "example", framework, "teravalidate", name + "-sorted", name + "-report");
  }

  /** The parts' bounds depend on a sample of the input, but their sequence does not. */
  private byte[] concatenation(String output) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (Path part : Folders.parts(box.folder.resolve(output))) {
      Files.copy(part, all);
    }
    return all.toByteArray();
  }

  private void assertSameParts(String ours, String stock, int count) throws IOException {
    Path expected = box.folder.resolve(stock);
    assertThat(Folders.names(box.folder.resolve(ours))).isEqualTo(Folders.names(expected));
    assertThat(Folders.parts(box.folder.resolve(ours)))
        .hasSize(count)
        .allSatisfy(
            part ->
                assertThat(part)
                    .isNotEmptyFile()
                    .hasSameBinaryContentAs(expected.resolve(part.getFileName())));
  }

  private static List<String> deterministicCounters(Launched run) throws IOException {
    return Messages.counters(run).stream()
        .filter(line -> line.matches(DETERMINISTIC_COUNTERS))
        .toList();
  }

  private static String estimate(Launched run) throws IOException {
    return run.out().lines().reduce("", (earlier, later) -> later);
  }
}

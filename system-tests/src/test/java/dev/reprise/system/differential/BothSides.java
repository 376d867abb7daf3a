package dev.reprise.system.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;

/**
 * Runs one command on stock Hadoop's LocalJobRunner and on Reprise, each in a folder of its own.
 */
final class BothSides {
  /** Both runs of one command. */
  record Runs(Printout stock, Printout reprise) {
    /** Checks that the counters are equal, and that these are among them. */
    Runs countTheSame(String... expected) {
      assertThat(reprise.counters()).containsExactlyElementsOf(stock.counters()).contains(expected);
      return this;
    }

    /** For a program whose input is in a folder with a random name, of a random length. */
    Runs withoutSplitBytes() {
      return new Runs(stock.without("Input split bytes"), reprise.without("Input split bytes"));
    }

    /** Checks that the lines which match are equal, and returns them. */
    List<String> sameLines(String pattern) {
      assertThat(reprise.lines(pattern)).isEqualTo(stock.lines(pattern));
      return reprise.lines(pattern);
    }

    Runs submitted(int jobs) {
      assertThat(List.of(stock.jobs(), reprise.jobs())).as("jobs").containsOnly((long) jobs);
      return this;
    }
  }

  final Side stock;
  final Side reprise;

  BothSides(Path folder) throws IOException {
    // The names are of one length, because Hadoop counts the bytes of its input's paths.
    Path expected = Files.createDirectory(folder.resolve("expected")).toRealPath();
    Path observed = Files.createDirectory(folder.resolve("observed")).toRealPath();
    stock =
        new Side(
            expected,
            List.of(
                "-Dmapreduce.framework.name=local",
                "-Dhadoop.tmp.dir=" + expected.resolve("tmp"),
                "-Dmapreduce.jobtracker.staging.root.dir=" + expected.resolve("staging"),
                "-Dmapreduce.client.progressmonitor.pollinterval=50",
                "-Dmapreduce.client.completion.pollinterval=50"));
    reprise =
        new Side(
            observed,
            List.of(
                // One worker, so that every attempt but the first finds it used.
                "-Dreprise.local.workers=1",
                // LocalJobRunner sets this hint, whatever a job asks for, so the tests ask for no
                // more.
                "-Dmapreduce.job.maps=1"));
  }

  List<Side> sides() {
    return List.of(stock, reprise);
  }

  void write(String name, List<String> lines) throws IOException {
    for (Side side : sides()) {
      Path file = side.folder().resolve(name);
      Files.createDirectories(file.getParent());
      Files.write(file, lines);
    }
  }

  Runs example(Object... arguments) throws IOException, InterruptedException {
    return run(0, "example", arguments);
  }

  Runs jar(Object... arguments) throws IOException, InterruptedException {
    return run(0, "jar", arguments);
  }

  Runs run(int status, String command, Object... arguments)
      throws IOException, InterruptedException {
    try (Launched expected = stock.start(command, List.of(arguments));
        Launched observed = reprise.start(command, List.of(arguments))) {
      expected.expectExit(status);
      observed.expectExit(status);
      assertThat(expected.err()).doesNotContain("reprise resume");
      assertThat(observed.err()).contains("reprise resume");
      return new Runs(
          new Printout(expected.out(), expected.err()),
          new Printout(observed.out(), observed.err()));
    }
  }

  /** Checks that the folder holds the same on both sides, and returns that. */
  SortedMap<String, String> same(String folder) throws IOException {
    SortedMap<String, String> observed = reprise.contents(folder);
    assertThat(observed).isEqualTo(stock.contents(folder));
    return observed;
  }
}

package dev.reprise.system.differential;

import dev.reprise.system.RepriseCommand;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test both frameworks, and in {@code text} three files of 600 lines in all. */
abstract class OnBothFrameworks {
  /** Where the build copies the jars of programs that are not on the tests' class path. */
  static final Path TOOLS = RepriseCommand.HOME.resolve("system-tests/target/tools");

  static final String ALL_LINES_READ = "Map input records=600";

  @TempDir Path folder;
  BothSides both;

  @BeforeEach
  void writeText() throws IOException {
    both = new BothSides(folder);
    Random random = new Random(1);
    for (int file = 1; file <= 3; file++) {
      // Hadoop orders splits by size, and equal ones as the file system happens to list them.
      both.write(
          "text/" + file + ".txt",
          Stream.generate(() -> "w" + random.nextInt(50) + " naïve\tx" + random.nextInt(20))
              .limit(100L * file)
              .toList());
    }
  }

  /** The lines of all part files, in order. */
  static List<String> partLines(Map<String, String> output) {
    return output.entrySet().stream()
        .filter(file -> file.getKey().startsWith("part-"))
        .flatMap(file -> file.getValue().lines())
        .toList();
  }
}

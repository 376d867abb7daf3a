package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EmbeddingGuideTest {
  private static final Path EXAMPLE = Path.of("../docs/examples/embedded");

  @Test
  void allItsCodeIsQuotedFromTheExample() throws IOException {
    StringBuilder example = new StringBuilder(Files.readString(EXAMPLE.resolve("pom.xml")));
    try (Stream<Path> files = Files.walk(EXAMPLE.resolve("src/main"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        example.append(Files.readString(file));
      }
    }

    List<String> quotes =
        Pattern.compile("(?s)```(?:java|xml)\n(.*?)```")
            .matcher(Files.readString(Path.of("../docs/embedding.md")))
            .results()
            .map(block -> unindented(block.group(1)))
            .toList();

    String source = unindented(example.toString());
    assertThat(quotes).isNotEmpty().filteredOn(quote -> !source.contains(quote)).isEmpty();
  }

  private static String unindented(String code) {
    return code.replaceAll("(?m)^ +", "");
  }
}

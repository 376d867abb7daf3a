package dev.reprise.bench.all;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.bench.support.BenchFailure;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class DocumentTest {
  @Test
  void aFailedStepIsPrintedAndRememberedAndTheNextStillRuns() throws InterruptedException {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    Document document = new Document(new PrintStream(printed, false, UTF_8), "");

    document.attempt(
        "grep",
        () -> {
          throw new BenchFailure("outputs differ");
        });
    document.attempt("pi", () -> document.paragraph("3.14"));

    assertThat(printed.toString(UTF_8)).isEqualTo("**grep failed: outputs differ**\n\n3.14\n\n");
    assertThat(document.failures()).containsExactly("grep");
  }
}

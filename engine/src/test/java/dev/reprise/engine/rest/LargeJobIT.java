package dev.reprise.engine.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.proto.Event;
import dev.reprise.proto.api.AttemptInfo;
import dev.reprise.proto.api.AttemptPage;
import dev.reprise.recovery.LocalFolder;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Public for its {@code main}, which runs in a JVM with a heap of its own. */
public class LargeJobIT {
  private static final int TASKS = 200_000;

  @Test
  @Timeout(900)
  void twoHundredThousandTasksAreRunAndAnsweredForIn256Megabytes(@TempDir Path folder)
      throws Exception {
    Path output = folder.resolve("output");
    Process master =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path"),
                LargeJobIT.class.getName(),
                folder.toString())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(master.waitFor()).as(Files.readString(output)).isZero();
      System.out.print(Files.readString(output));
    } finally {
      master.descendants().forEach(ProcessHandle::destroyForcibly);
      master.destroyForcibly();
    }
  }

  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[0]);
    try (Served served = new Served(folder).lead(10)) {
      served.session.dispatcher().submit(Served.counting("large", TASKS).build());
      served
          .session
          .master()
          .events("large", 0)
          .filter(Event::hasTaskSucceeded)
          .skip(TASKS / 10)
          .blockFirst();
      assertThat(served.client().attempts("large", "", "").getAttemptsCount()).isEqualTo(1_000);
      served.session.master().outcome("large").block();
      assertThat(served.client().counters("large").getTotals(0).getValue()).isEqualTo(TASKS);
    }
    new LocalFolder(folder.resolve("job-store")).deleteAll();
    try (Served served = new Served(folder).lead(10)) {
      pageThrough(served.client());
      HttpResponse<String> dropped = served.get("/events?after=0");
      assertThat(dropped.statusCode()).isEqualTo(410);
      assertThat(dropped.body()).contains("the journal now begins after");
    }
  }

  private static void pageThrough(RestClient client) throws Exception {
    long start = System.nanoTime();
    int next = 0;
    String after = "";
    do {
      AttemptPage page = client.attempts("large", "", after);
      if (after.isEmpty()) {
        System.out.println("First page after " + (System.nanoTime() - start) / 1_000_000 + " ms");
      }
      for (AttemptInfo attempt : page.getAttemptsList()) {
        assertThat(attempt.getId().getTask()).isEqualTo(next++);
      }
      after = page.getNext();
    } while (!after.isEmpty());
    System.out.println("Last page after " + (System.nanoTime() - start) / 1_000_000 + " ms");
    assertThat(next).isEqualTo(TASKS);
  }
}

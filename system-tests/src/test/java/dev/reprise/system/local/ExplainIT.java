package dev.reprise.system.local;

import static dev.reprise.system.local.Sandbox.mapper;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.reprise.system.Launched;
import dev.reprise.system.jobs.ProbeJob;
import dev.reprise.system.jobs.local.GatedOutputFormat;
import dev.reprise.system.jobs.local.PacedMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.junit.jupiter.api.Test;

/** Real runs with a planted cause, which {@code explain} must name first. */
class ExplainIT extends InSandbox {
  private static final ObjectMapper JSON = new ObjectMapper();

  private JsonNode json(Object... arguments) throws Exception {
    return JSON.readTree(reprise.run(0, arguments).out());
  }

  private JsonNode firstFinding(String cause) throws Exception {
    JsonNode explanation = json("explain", box.state, "--json");
    assertThat(explanation.at("/findings/0/cause").asText()).as("%s", explanation).isEqualTo(cause);
    return explanation.at("/findings/0");
  }

  @Test
  void skew() throws Exception {
    Path input = Files.createDirectory(box.folder.resolve("uneven"));
    for (int file = 0; file < 6; file++) {
      Files.writeString(input.resolve("file-" + file), "word\n".repeat(file == 3 ? 50 : 1));
    }
    box.probe(
            0,
            1,
            mapper(PacedMapper.class),
            "-Dmapreduce.job.inputformat.class=" + TextInputFormat.class.getName(),
            "-Dmapreduce.input.fileinputformat.inputdir=" + input)
        .expectExit(0);

    JsonNode skew = firstFinding("SKEW");

    assertThat(skew.get("detail").asText()).contains("50 records to read, against a median of 1");
    assertThat(skew.get("advice").asText()).contains("split.maxsize");
  }

  @Test
  void aFlakyTaskAndWhatTheOtherCommandsShowOfIt() throws Exception {
    box.probe(3, 1, mapper(PacedMapper.class), "-D" + PacedMapper.FLAKY_TASK + "=1").expectExit(0);
    Path file = Folders.find(box.folder, "job_.*\\.events").get(0);

    assertThat(firstFinding("FLAKY_TASK").get("detail").asText())
        .contains("map 1 attempt 0", "the lookup service hung up");
    assertThat(reprise.run(0, "explain", file, "--task", "map/1").out())
        .containsSubsequence("Attempt 0 started", "Attempt 0 failed", "Attempt 1 succeeded");

    JsonNode failure = json("events", file, "--attempt", "map/1/0", "--type", "attempt_failed");
    long position = failure.get("position").asLong();
    String failedAt = Instant.ofEpochMilli(failure.get("time").asLong()).toString();
    assertThat(failedAttemptsAt(file, position - 1)).isZero();
    assertThat(failedAttemptsAt(file, failedAt)).isEqualTo(1);
    assertThat(reprise.run(0, "events", file, "--since", position, "--until", position).out())
        .hasLineCount(1);
    assertThat(
            reprise
                .startUnder(
                    List.of("sh", "-c", "printf -- '-1\\n+1\\n' | \"$@\"", "sh"),
                    "replay",
                    file,
                    "--step",
                    "--at",
                    position)
                .expectExit(0)
                .out())
        .containsSubsequence(" 1 failed, ", " 0 failed, ", " 1 failed, ");

    List<JsonNode> maps =
        json("trace", file).get("traceEvents").findParents("cat").stream()
            .filter(event -> event.get("cat").asText().equals("map"))
            .toList();
    assertThat(maps).hasSize(4).allMatch(event -> event.get("ph").asText().equals("X"));
    assertThat(maps.stream().mapToLong(event -> event.get("dur").asLong()).max().orElseThrow())
        .isGreaterThanOrEqualTo(3_000_000);
    assertThat(reprise.run(0, "diff", file, box.state).out()).contains("No figure differs");
  }

  private int failedAttemptsAt(Path history, Object point) throws Exception {
    return json("replay", history, "--at", point, "--json").at("/jobs/0/attempts/failed").asInt();
  }

  @Test
  void aMasterCrashWhichEventsFollowThrough() throws Exception {
    HalfMappedJob job = HalfMappedJob.crashed(box);
    String id = box.job().get("id").asText();
    try (Launched follower = reprise.start("events", box.state, "--follow", "--job", id)) {
      follower.awaitWhileAlive("events so far", () -> follower.out().contains("taskSucceeded"));
      job.release();
      awaitLongOutage();
      box.resume().expectExit(0);

      assertThat(follower.expectExit(0).out())
          .contains("jobResumed")
          .isEqualTo(reprise.run(0, "events", box.state, "--job", id).out());
    }
    assertThat(firstFinding("MASTER_DOWN").get("detail").asText()).contains("1 restart");
  }

  /** Longer than the job's whole life until then, however slow this machine is. */
  private void awaitLongOutage() throws Exception {
    JsonNode submission = json("events", box.state, "--type", "jobSubmitted");
    long last = json("replay", box.state, "--json").get("time").asLong();
    long end = 2 * last - submission.get("time").asLong();
    Launched.until("the outage is long", () -> System.currentTimeMillis() > end);
  }

  @Test
  void aFailingCommit() throws Exception {
    gates.breakAt(GatedOutputFormat.JOB_COMMIT);
    box.probe(2, 1, GatedOutputFormat.OPTION).expectExit(1);

    assertThat(firstFinding("FAILING_COMMIT").get("detail").asText())
        .contains("could not pass job-commit", "broken on purpose");
  }

  @Test
  void aStragglerWhoseTwinWhatIfReproduces() throws Exception {
    box.probe(
            4,
            0,
            mapper(PacedMapper.class),
            "-D" + PacedMapper.SLOW_TASK + "=2",
            "-D" + ProbeJob.SPECULATES + "=true")
        .expectExit(0);

    JsonNode same = json("what-if", box.state, "--json");

    assertThat(same.get("changes")).isEmpty();
    assertThat(same.get("unchangedDecisions").asInt()).isPositive();
    assertThat(reprise.run(0, "what-if", box.state, "--policy", "none").out())
        .contains("queue twin: map 2 attempt 0", "replayed: never", "Estimate: ");
    assertThat(reprise.run(2, "what-if", box.state, "--cap-of-all-tasks", 10).err())
        .contains("A share is from 0 to 1");
    assertThat(firstFinding("STRAGGLER").get("detail").asText()).contains("A twin overtook it");
  }
}

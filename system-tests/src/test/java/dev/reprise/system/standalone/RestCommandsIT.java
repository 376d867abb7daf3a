package dev.reprise.system.standalone;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.reprise.system.Launched;
import dev.reprise.system.RepriseCommand;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The distribution's REST server, and the commands that use it. */
class RestCommandsIT {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  @TempDir static Path folder;
  private static Standalone session;
  private static RepriseCommand reprise;
  private static String url;
  private static String token;

  @BeforeAll
  static void start() throws Exception {
    session = new Standalone(folder);
    Launched master = session.start("master", "--dir", folder.resolve("master"), "--port", 0);
    master.awaitWhileAlive("the master listens", () -> master.out().endsWith("\n"));
    url = master.out().strip();
    session.node("node", url, 2);
    reprise = new RepriseCommand(session.folder, Map.of("REPRISE_TARGET", url));
    token = reprise.run(0, "token").out().strip();
  }

  @AfterAll
  static void stop() {
    session.close();
  }

  /** A POST if there is a body. */
  private static String call(int status, String path, String body) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url + path))
            .header("Authorization", "Bearer " + token)
            .method(body.isEmpty() ? "GET" : "POST", HttpRequest.BodyPublishers.ofString(body))
            .build();
    HttpResponse<String> answer = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(status);
    return answer.body();
  }

  @Test
  void aFailedJobIsListedAndExplainedWithoutSteeringTheTerminal() throws Exception {
    call(
        201,
        "/api/v1/jobs",
        """
        {"id": "noisy", "name": "red \\u001b[31m\\nline", "stages": [{"name": "say it",
         "attempts": 1, "shell": "printf 'out \\\\033[2J\\\\n'; echo trouble >&2; exit 3"}]}
        """);
    assertThat(call(200, "/api/v1/jobs/noisy/events", "")).contains("jobArchived");

    assertThat(reprise.run(0, "jobs", "--state", "failed").out().lines())
        .hasSize(2)
        .last()
        .asString()
        .matches("noisy +FAILED +0/1 .* red \\?\\[31m\\?line");
    assertThat(reprise.run(0, "status", "noisy").out())
        .contains("FAILED", "trouble", "say it  0/1")
        .doesNotContain("\u001b");
    assertThat(reprise.run(0, "logs", "noisy").out())
        .contains("==> stdout of say it.0.0 on ", "\nout ?[2J\n", "\ntrouble\n");
    JsonNode logs =
        JSON.readTree(reprise.run(0, "logs", "noisy", "say it.0.0", "--bytes", 5, "--json").out());
    assertThat(logs.at("/files/0/text").asText()).isEqualTo("\u001b[2J\n");
    assertThat(call(200, "/metrics", ""))
        .contains("reprise_jobs{state=\"failed\"} 1", "jvm_memory_used_bytes");
  }

  @Test
  void aRunningJobIsKilled() throws Exception {
    call(
        201,
        "/api/v1/jobs",
        "{\"id\": \"long\", \"stages\": [{\"name\": \"nap\", \"shell\": \"sleep 600\"}]}");
    until("it runs", () -> call(200, "/api/v1/jobs/long/attempts", "").contains("RUNNING"));
    assertThat(reprise.run(0, "status").out()).contains("1 running, 0 waiting for a worker");

    reprise.run(0, "kill", "long", "--reason", "it is late");

    assertThat(call(200, "/api/v1/jobs/long/events", "")).contains("jobArchived");
    JsonNode job = JSON.readTree(reprise.run(0, "jobs", "--state=killed", "--json").out());
    assertThat(job.at("/jobs/0/reason").asText()).isEqualTo("it is late");
  }

  @Test
  void onAnotherMachineACommandNeedsTheTargetAndACopyOfTheKey() throws Exception {
    RepriseCommand elsewhere = new RepriseCommand(Files.createDirectory(folder.resolve("other")));
    Path key = session.folder.resolve(".reprise/sessions/127.0.0.1_" + URI.create(url).getPort());

    assertThat(elsewhere.run(2, "jobs").err()).startsWith("Name a session with --target");
    assertThat(elsewhere.run(1, "jobs", "--target", url).err())
        .startsWith("reprise: there is no key to " + url);
    assertThat(elsewhere.run(1, "kill", "other", "--target", url, "--session-file", key).err())
        .isEqualTo("reprise: the session knows no job other\n");
  }
}

package dev.reprise.engine.rest;

import static dev.reprise.engine.rest.Served.counting;
import static dev.reprise.engine.rest.Served.parse;
import static dev.reprise.engine.rest.Served.send;
import static dev.reprise.engine.rest.Served.until;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import dev.reprise.engine.blob.Blobs;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobFile;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobState;
import dev.reprise.proto.api.AttemptInfo;
import dev.reprise.proto.api.AttemptPage;
import dev.reprise.proto.api.CounterInfo;
import dev.reprise.proto.api.ExceptionInfo;
import dev.reprise.proto.api.JobInfo;
import dev.reprise.proto.api.JobPage;
import dev.reprise.proto.api.LogFile;
import dev.reprise.proto.api.Problem;
import dev.reprise.recovery.LocalFolder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One session, which has run a good job and a bad one. */
@Timeout(120)
class RoutesIT {
  private static final String SECRET_INPUT = "no such record\nin the private file";
  private static final String CONTENT = "a blob's content";

  @TempDir static Path folder;
  private static Served served;
  private static String hash;

  @BeforeAll
  static void start() throws Exception {
    served = new Served(folder).lead(100);
    hash = Blobs.hashOf(() -> new ByteArrayInputStream(CONTENT.getBytes(UTF_8)));
    served.run(counting("good", 5));
    assertThat(send(served.owner("PUT", "/blobs/" + hash, CONTENT)).statusCode()).isEqualTo(201);
    JobSpec.Builder bad = counting("bad", 1).setPayload(ByteString.copyFromUtf8(SECRET_INPUT));
    bad.getStagesBuilder(0).addTaskPayloads(ByteString.copyFromUtf8("a task's own"));
    served.run(bad.addFiles(JobFile.newBuilder().setName("file").setBlob(hash)));
  }

  @AfterEach
  void closeTheView() {
    served.server.allowReadsFrom(Set.of());
  }

  @AfterAll
  static void stop() {
    served.close();
  }

  private static String shellJob(String id, String line, String more) {
    return "{\"id\": \"%s\", %s \"stages\": [{\"name\": \"one\", \"shell\": \"%s\"}]}"
        .formatted(id, more, line);
  }

  /** The route's path, about things that exist. */
  private static String exampleOf(Route route) throws IOException {
    return route
        .path()
        .replace(Http.API, "")
        .replace("{job}", "bad")
        .replace("{attempt}", "work.0.0")
        .replace("{hash}", hash)
        .replace("{worker}", served.client().attempts("bad", "", "").getAttempts(0).getWorker());
  }

  private static List<Route> describedRoutes() {
    return served.server.routes().stream()
        .filter(route -> route.path().startsWith(Http.API))
        .toList();
  }

  private static int statusOf(HttpRequest.Builder request) throws Exception {
    HttpResponse<Stream<String>> answer =
        Served.HTTP.send(request.build(), HttpResponse.BodyHandlers.ofLines());
    answer.body().close();
    return answer.statusCode();
  }

  private static List<Event> eventsIn(String stream) throws IOException {
    List<Event> events = new ArrayList<>();
    for (String line : stream.lines().filter(line -> line.startsWith("data: ")).toList()) {
      events.add(parse(line.substring("data: ".length()), Event.newBuilder()).build());
    }
    return events;
  }

  private static Map<String, Value> members(Value object) {
    return object.getStructValue().getFieldsMap();
  }

  @Test
  void theDescriptionAndTheManualNameExactlyTheRoutes() throws Exception {
    String json = served.get("/openapi.json").body();
    Map<String, Value> description = parse(json, Struct.newBuilder()).getFieldsMap();
    List<String> described = new ArrayList<>();
    members(description.get("paths"))
        .forEach(
            (path, methods) ->
                members(methods)
                    .keySet()
                    .forEach(
                        method -> described.add(method.toUpperCase(Locale.ROOT) + " " + path)));

    assertThat(described)
        .containsExactlyInAnyOrderElementsOf(
            describedRoutes().stream().map(route -> route.method() + " " + route.path()).toList());
    assertThat(
            Pattern.compile("(?m)^\\| `([A-Z]+) (/\\S+)` \\|")
                .matcher(Files.readString(Path.of("../docs/rest.md")))
                .results()
                .map(row -> row.group(1) + " " + Http.API + row.group(2)))
        .containsExactlyInAnyOrderElementsOf(described);
    assertThat(members(members(description.get("components")).get("schemas")).keySet())
        .containsAll(
            Pattern.compile("#/components/schemas/(\\w+)")
                .matcher(json)
                .results()
                .map(reference -> reference.group(1))
                .toList());
  }

  @Test
  void eachGetAnswersWithTheMessageThatItsDescriptionNames() throws Exception {
    for (Route route : describedRoutes()) {
      Operation.Response success = route.operation().responses.get(200);
      if (route.method().equals("GET") && success.body().mediaType().equals(Http.JSON)) {
        HttpResponse<String> answer = served.get(exampleOf(route));
        Message type =
            success.body().message() == null
                ? Struct.getDefaultInstance()
                : success.body().message();

        assertThat(answer.statusCode()).as(route.path() + ": " + answer.body()).isEqualTo(200);
        assertThat(parse(answer.body(), type.newBuilderForType()).build()).isNotEqualTo(type);
      }
    }
  }

  @Test
  void withoutTheTokenNothingIsAnswered() throws Exception {
    served.server.allowReadsFrom(Set.of(InetAddress.getByName("127.0.0.2")));
    for (Route route : describedRoutes()) {
      for (String token :
          List.of("", "Bearer", "Bearer " + HexFormat.of().formatHex(served.secret))) {
        HttpRequest.Builder request =
            served
                .stranger(route.method(), exampleOf(route), "")
                .header("X-Forwarded-For", "127.0.0.2");
        assertThat(statusOf(token.isEmpty() ? request : request.header("Authorization", token)))
            .as(route.path())
            .isEqualTo(401);
      }
    }
    assertThat(served.session.ended()).isNotDone();
  }

  @Test
  void theReadOnlyViewChangesNothingAndShowsNoLogsBlobsOrPayloads() throws Exception {
    served.server.allowReadsFrom(Set.of(InetAddress.getLoopbackAddress()));
    for (Route route : describedRoutes()) {
      assertThat(statusOf(served.stranger(route.method(), exampleOf(route), "")))
          .as(route.path())
          .isEqualTo(
              !route.method().equals("GET") ? 401 : route.path().endsWith("logs") ? 403 : 200);
    }
    String[] secrets = {
      Base64.getEncoder().encodeToString(SECRET_INPUT.getBytes(UTF_8)),
      Base64.getEncoder().encodeToString("a task's own".getBytes(UTF_8)),
      hash,
      "private file"
    };

    assertThat(served.get("/jobs/bad/events").body()).contains(secrets);
    for (String path : List.of("", "/events", "/exceptions", "/attempts")) {
      assertThat(send(served.stranger("GET", "/jobs/bad" + path + "?user.name=x", "")).body())
          .contains("no such record")
          .doesNotContain(secrets);
    }
  }

  @Test
  void aFinishedJobHasAttemptsCountersExceptionsAndLogs() throws Exception {
    RestClient client = served.client();
    List<AttemptInfo> attempts = new ArrayList<>();
    String after = "";
    do {
      AttemptPage.Builder page =
          parse(
              served.get("/jobs/good/attempts?limit=2&after=" + after).body(),
              AttemptPage.newBuilder());
      assertThat(page.getAttemptsCount()).isBetween(1, 2);
      attempts.addAll(page.getAttemptsList());
      after = page.getNext();
    } while (!after.isEmpty());

    assertThat(attempts)
        .extracting(AttemptInfo::getName)
        .containsExactly("work.0.0", "work.1.0", "work.2.0", "work.3.0", "work.4.0");
    assertThat(client.counters("good").getTotalsList())
        .hasSize(30)
        .extracting(CounterInfo::getName, CounterInfo::getValue)
        .contains(tuple("counter 3", 5 * 8L));
    assertThat(client.exceptions("bad", "").getExceptionsList())
        .allMatch(exception -> exception.getReason().contains(SECRET_INPUT))
        .extracting(ExceptionInfo::getAttempt)
        .containsExactly("work.0.0", "");
    String worker = attempts.get(3).getWorker();
    assertThat(client.logs("good", "work.3.0", false, "", 99).getFilesList())
        .extracting(LogFile::getText)
        .containsExactly(
            "99 bytes of stdout_good_work_3_0 of " + worker,
            "99 bytes of stderr_good_work_3_0 of " + worker);
    assertThat(client.logs("good", "work.3.0", true, "stderr", 7).getFilesList())
        .extracting(LogFile::getText)
        .containsExactly("7 bytes of stderr of " + worker);
  }

  @Test
  void jobsComeInPagesTheLatestFirst() throws Exception {
    List<JobInfo> paged = new ArrayList<>();
    String after = "";
    do {
      JobPage.Builder page =
          parse(served.get("/jobs?limit=1&after=" + after).body(), JobPage.newBuilder());
      paged.add(page.getJobs(0));
      after = page.getNext();
    } while (!after.isEmpty());

    assertThat(paged).extracting(JobInfo::getId).doesNotHaveDuplicates().endsWith("bad", "good");
    assertThat(served.client().jobs("failed", "").getJobsList())
        .extracting(JobInfo::getId)
        .containsExactly("bad");
  }

  @Test
  void aJobIsSubmittedOnceWithItsBlobsAndSeenRunningUntilItIsKilled() throws Exception {
    byte[] content = new byte[3 * Blobs.CHUNK_BYTES + 1];
    new Random(1).nextBytes(content);
    Blobs.Source source = () -> new ByteArrayInputStream(content);
    String large = Blobs.hashOf(source);
    String job = shellJob("sleeper", "sleep 600", "\"files\": {\"f\": \"sha256:" + large + "\"},");
    RestClient client = served.client();

    Problem.Builder lacking =
        parse(send(served.owner("POST", "/jobs", job)).body(), Problem.newBuilder());
    assertThat(lacking.getStatus()).isEqualTo(409);
    assertThat(lacking.getMissingBlobsList()).containsExactly(large);
    assertThat(statusOf(served.owner("HEAD", "/blobs/" + large, ""))).isEqualTo(404);

    assertThat(client.submit(job.getBytes(UTF_8), Map.of(large, source)).isNew()).isTrue();
    assertThat(statusOf(served.owner("POST", "/jobs", job))).isEqualTo(200);
    assertThat(statusOf(served.owner("HEAD", "/blobs/" + large, ""))).isEqualTo(200);
    until("it runs", () -> client.attempts("sleeper", "running", "").getAttemptsCount() == 1);
    assertThat(client.overview().getWorkers().getBusy()).isEqualTo(1);

    client.kill("sleeper", "no longer wanted");
    List<Event> events = new ArrayList<>();
    client.follow("sleeper", events::add);

    assertThat(events.get(events.size() - 1).hasJobArchived()).isTrue();
    assertThat(client.job("sleeper"))
        .extracting(JobInfo::getState, JobInfo::getReason)
        .containsExactly(JobState.KILLED, "no longer wanted");
    assertThat(client.attempts("sleeper", "", "").getAttemptsList())
        .extracting(AttemptInfo::getState)
        .containsExactly(JobState.KILLED);
  }

  @Test
  void aJobsStreamResumesWhereItWasLeft() throws Exception {
    List<Event> all = eventsIn(served.get("/jobs/good/events").body());
    HttpRequest.Builder resumed = served.owner("GET", "/jobs/good/events?after=0", "");

    assertThat(all.get(0).hasJobSubmitted()).isTrue();
    assertThat(
            eventsIn(
                send(resumed.setHeader("Last-Event-ID", "" + all.get(4).getPosition())).body()))
        .isEqualTo(all.subList(5, all.size()));
    assertThat(
            statusOf(
                resumed.setHeader("Last-Event-ID", "" + all.get(all.size() - 1).getPosition())))
        .isEqualTo(204);
  }

  @Test
  void theSessionsStreamGoesFromThePastIntoThePresentWithoutAGap() throws Exception {
    HttpRequest request = served.owner("GET", "/events", "").header("Last-Event-ID", "2").build();
    try (Stream<String> lines =
        Served.HTTP.send(request, HttpResponse.BodyHandlers.ofLines()).body()) {
      served.run(counting("later", 1));
      List<Long> ids =
          lines
              .takeWhile(line -> !line.contains("\"jobFinished\":{\"job\":\"later\""))
              .filter(line -> line.startsWith("id: "))
              .map(line -> Long.valueOf(line.substring("id: ".length())))
              .toList();

      assertThat(ids)
          .hasSizeGreaterThan(20)
          .isEqualTo(Stream.iterate(2L, id -> id + 1).limit(ids.size()).toList());
    }
  }

  @Test
  void streamsAreBoundedAndOneThatIsHungUpMakesRoom() throws Exception {
    List<Stream<String>> open = new ArrayList<>();
    try {
      int status = 200;
      while (status == 200 && open.size() <= EventRoutes.MAX_STREAMS) {
        HttpResponse<Stream<String>> answer =
            Served.HTTP.send(
                served.owner("GET", "/events", "").build(), HttpResponse.BodyHandlers.ofLines());
        open.add(answer.body());
        status = answer.statusCode();
      }
      assertThat(status).isEqualTo(429);
      assertThat(open).hasSizeGreaterThan(EventRoutes.MAX_STREAMS - 5);
      assertThat(served.get("/overview").statusCode()).isEqualTo(200);
    } finally {
      open.forEach(Stream::close);
    }
    until("there is room", () -> statusOf(served.owner("GET", "/events", "")) == 200);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          GET    | /nothing                             |            | 404 | there is no /api/v1/nothing
          DELETE | /jobs                                |            | 405 | takes GET or POST
          GET    | /jobs/other/counters                 |            | 404 | knows no job other
          GET    | /jobs/other/events                   |            | 404 | knows no job other
          GET    | /jobs?limit=1001                     |            | 400 | limit must be a whole number from 1 to 1000
          GET    | /jobs?limt=1                         |            | 400 | takes no parameter 'limt'
          GET    | /jobs?state=done                     |            | 400 | state must be PENDING
          GET    | /jobs/good/attempts?stage=map        |            | 404 | has no stage 'map'
          GET    | /jobs/good/attempts/work             |            | 400 | stage.task.number
          GET    | /jobs/good/attempts/work.9.0         |            | 404 | has no attempt work.9.0
          GET    | /jobs/good/attempts/work.0.0/logs?file=other |    | 400 | file must be one of
          GET    | /workers/other/logs                  |            | 404 | knows no worker other
          GET    | /events?after=-1                     |            | 400 | after must be a whole number
          GET    | /events?after=99999999               |            | 410 | has no event 99999999
          POST   | /jobs                                | {"id": "a"} | 400 | needs at least one stage
          POST   | /jobs/good/kill                      |            | 409 | has succeeded already
          POST   | /jobs/other/kill                     |            | 404 | knows no job other
          POST   | /shutdown                            | {"why": 1} | 400 | the body must be empty
          PUT    | /blobs/name                          | text       | 400 | named by its SHA-256
          """)
  void aWrongRequestIsToldWhy(String method, String path, String body, int status, String reason)
      throws Exception {
    HttpResponse<String> answer = send(served.owner(method, path, body == null ? "" : body));

    assertThat(answer.statusCode()).isEqualTo(status);
    assertThat(parse(answer.body(), Problem.newBuilder()).getReason()).contains(reason);
  }

  private static Socket write(String text) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), served.server.port());
    socket.setSoTimeout(10_000);
    socket.getOutputStream().write(text.getBytes(ISO_8859_1));
    return socket;
  }

  private static String head(String method, String path) {
    return "%s %s%s HTTP/1.1\r\nHost: here\r\nConnection: close\r\nAuthorization: Bearer %s\r\n"
        .formatted(method, Http.API, path, Tokens.of(served.secret));
  }

  private static void assertRefused(String request, int status, String reason) throws IOException {
    try (Socket socket = write(request)) {
      StringBuilder answer = new StringBuilder();
      while (answer.indexOf("}\n") < 0) {
        int next = socket.getInputStream().read();
        assertThat(next).as("more than " + answer).isNotNegative();
        answer.append((char) next);
      }
      assertThat(answer).startsWith("HTTP/1.1 " + status).contains(Http.JSON, reason);
    }
  }

  @Test
  void whatIsTooLargeOrNotHttpIsRefusedWithoutWaitingForTheRest() throws Exception {
    assertRefused("hello there\r\n\r\n", 400, "not HTTP");
    assertRefused("GET / HTTP/1.1\r\nHost: a:b\r\n\r\n", 400, "Host is malformed");
    assertRefused(head("GET", "/jobs/%zz") + "\r\n", 400, "URI is malformed");
    assertRefused(head("GET", "/" + "x".repeat(5_000)), 414, "request line may have 4096 bytes");
    assertRefused(head("GET", "/jobs") + "A: " + "x".repeat(66_000), 431, "headers may have");
    assertRefused(head("POST", "/jobs") + "Content-Length: x\r\n\r\n", 400, "Content-Length");
    assertRefused(head("POST", "/jobs") + "Content-Length: 5000000\r\n\r\n", 413, "4194304 bytes");
    assertRefused(
        head("PUT", "/blobs/" + hash) + "Content-Length: 5000000000\r\n\r\n", 413, "4294967296");
    assertRefused(
        head("POST", "/shutdown")
            + "Transfer-Encoding: chunked\r\n\r\n2000\r\n"
            + " ".repeat(0x2000),
        413,
        "4096 bytes");
    assertThat(served.session.ended()).isNotDone();
  }

  @Test
  void aBlobThatIsWrongOrCutShortLeavesNothing() throws Exception {
    String other = "0".repeat(64);
    LocalFolder blobs = new LocalFolder(folder.resolve("blobs"));
    assertThatThrownBy(
            () -> served.client().putBlob(other, () -> new ByteArrayInputStream(new byte[9])))
        .hasMessageContaining("has other content");
    Socket upload = write(head("PUT", "/blobs/" + other) + "Content-Length: 99\r\n\r\nsome");
    until("the upload has begun", () -> !blobs.list().stream().allMatch(Blobs::isHash));
    upload.close();

    until("its draft is gone", () -> blobs.list().stream().allMatch(Blobs::isHash));
    assertThat(blobs.list()).doesNotContain(other);
  }

  private static List<String> ownSeries() throws Exception {
    return served
        .get("/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith("reprise_"))
        .toList();
  }

  private static double valueOf(String series) throws Exception {
    return ownSeries().stream()
        .filter(line -> line.startsWith(series + " "))
        .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
        .findFirst()
        .orElseThrow();
  }

  @Test
  void metricsFollowTheEventsAndNoJobAddsASeries() throws Exception {
    String timedJobs = "reprise_job_duration_seconds_count{state=\"succeeded\"}";
    String timedAttempts = "reprise_attempt_duration_seconds_count{state=\"succeeded\"}";
    double jobs = valueOf("reprise_jobs{state=\"succeeded\"}");
    until("the earlier jobs are timed", () -> valueOf(timedJobs) == jobs);
    double attempts = valueOf(timedAttempts);
    int series = ownSeries().size();

    served.run(counting("measured", 7));

    until("the job is timed", () -> valueOf(timedJobs) == jobs + 1);
    assertThat(valueOf(timedAttempts)).isEqualTo(attempts + 7);
    assertThat(valueOf("reprise_events_total{kind=\"task_succeeded\"}")).isEqualTo(attempts + 7);
    assertThat(valueOf("reprise_jobs{state=\"failed\"}")).isEqualTo(1);
    assertThat(valueOf("reprise_workers{state=\"idle\"}")).isPositive();
    assertThat(valueOf("reprise_tasks_waiting")).isZero();
    assertThat(ownSeries()).hasSize(series);
    assertThat(served.get("/metrics").body()).contains("jvm_memory_used_bytes", "jvm_threads_live");
  }
}

package dev.reprise.engine.rest;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import dev.reprise.decide.Policy;
import dev.reprise.engine.Services;
import dev.reprise.engine.WorkerLogs;
import dev.reprise.engine.local.LocalWorkers;
import dev.reprise.engine.local.StateFolder;
import dev.reprise.engine.master.Endpoint;
import dev.reprise.engine.master.Master;
import dev.reprise.engine.session.Session;
import dev.reprise.engine.session.SessionSetting;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.StartMaster;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import org.assertj.core.api.Assertions;

/** A real session behind a real server on loopback, with a worker process when a job needs one. */
final class Served implements AutoCloseable {
  static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** Says what it was asked for, and has no syslog. */
  private static final WorkerLogs LOGS =
      (worker, node, file, maxBytes) ->
          file.startsWith("syslog") ? null : maxBytes + " bytes of " + file + " of " + worker;

  final Path folder;
  final byte[] secret;
  final RestServer server;
  final String url;
  final SessionKeys keys;
  Session session;

  private final Services services = new Services();
  private final StateFolder state;
  private final Endpoint endpoint;

  /** A standby, until it is told to lead. */
  Served(Path folder, Endpoint endpoint, int port) throws IOException {
    this.folder = folder;
    state = new StateFolder(folder.resolve("state"));
    state.journal().make();
    secret = Rendezvous.ensureSecret(state.journal());
    server = services.add(RestServer.bind(endpoint, port, secret));
    this.endpoint = endpoint.withWebPort(server.port());
    url = Http.urlOf(endpoint.host(), server.port(), endpoint.tls() != null);
    keys = new SessionKeys(folder.resolve("keys"));
    keys.save(
        url, secret, endpoint.tls() == null ? ByteString.EMPTY : endpoint.tls().certificate());
  }

  Served(Path folder) throws IOException {
    this(folder, Endpoint.loopback(), 0);
  }

  Served lead(int retainedJobs) throws IOException {
    LocalWorkers.Jvm jvm =
        new LocalWorkers.Jvm(
            List.of("-XX:+UseSerialGC", "-Dreprise.log.dir=" + state.logs()),
            Map.of("CLASSPATH", System.getProperty("java.class.path")),
            Duration.ofMinutes(1));
    session =
        services.add(
            Session.start(
                new Master.Site(
                    state.journal(),
                    state.store(),
                    endpoint,
                    StartMaster.getDefaultInstance(),
                    name -> new LocalFolder(Path.of(name))),
                new Session.Storage(
                    new LocalFolder(folder.resolve("blobs")), folder.resolve("scratch")),
                Policy.DEFAULT,
                new SessionSetting(
                    PoolSpec.newBuilder().setName(SessionSetting.DEFAULT_POOL).build(),
                    0,
                    2,
                    Duration.ofMinutes(5),
                    Duration.ZERO,
                    retainedJobs,
                    "owner",
                    histories().toString(),
                    true,
                    List.of()),
                new LocalWorkers(state, 2, (demand, home) -> jvm)));
    server.serve(session, LOGS, jobStore());
    return this;
  }

  LocalFolder journal() {
    return state.journal();
  }

  Path histories() {
    return folder.resolve("histories");
  }

  Path jobStore() {
    return folder.resolve("job-store");
  }

  RestClient client() throws IOException {
    return new RestClient(new UrlAccess(url, null, keys), Duration.ofMinutes(1));
  }

  /** Each task reports 30 counters, of which number N is 2 to the N; or fails with the payload. */
  static JobSpec.Builder counting(String id, int tasks) {
    return JobSpec.newBuilder()
        .setId(id)
        .addStages(
            StageSpec.newBuilder()
                .setName("work")
                .setRunner("counting")
                .setTasks(tasks)
                .setMaxAttempts(1));
  }

  void run(JobSpec.Builder job) throws IOException {
    session.dispatcher().submit(job.build());
    session.master().outcome(job.getId()).block();
  }

  HttpRequest.Builder stranger(String method, String path, String body) {
    return HttpRequest.newBuilder(URI.create(url + Http.API + path))
        .method(method, HttpRequest.BodyPublishers.ofString(body));
  }

  HttpRequest.Builder owner(String method, String path, String body) {
    return stranger(method, path, body).header("Authorization", "Bearer " + Tokens.of(secret));
  }

  HttpResponse<String> get(String path) throws Exception {
    return send(owner("GET", path, ""));
  }

  static HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
    return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  /** Fails on a field that the message does not have. */
  static <B extends Message.Builder> B parse(String json, B message) throws IOException {
    JsonFormat.parser().merge(json, message);
    return message;
  }

  static void until(String what, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + Duration.ofMinutes(1).toNanos();
    while (!condition.call()) {
      Assertions.assertThat(System.nanoTime() - deadline).as(what).isNegative();
      LockSupport.parkNanos(10_000_000);
    }
  }

  @Override
  public void close() {
    services.close();
  }
}

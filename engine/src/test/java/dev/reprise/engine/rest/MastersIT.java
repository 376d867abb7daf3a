package dev.reprise.engine.rest;

import static dev.reprise.engine.rest.Served.counting;
import static dev.reprise.engine.rest.Served.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.reprise.engine.RefusedException;
import dev.reprise.engine.Services;
import dev.reprise.engine.master.Endpoint;
import dev.reprise.engine.wire.Tls;
import dev.reprise.proto.Event;
import dev.reprise.proto.Snapshot;
import dev.reprise.proto.Ticked;
import dev.reprise.recovery.JobStore;
import dev.reprise.recovery.Journal;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The API across a master's life: standing by, leading, ending and being followed. */
@Timeout(180)
class MastersIT {
  @TempDir Path folder;
  private final Services services = new Services();

  @AfterEach
  void stop() {
    services.close();
  }

  private Served standby() throws IOException {
    return services.add(new Served(folder));
  }

  private Served restart(Served last, int retainedJobs) throws IOException {
    last.close();
    return services
        .add(new Served(folder, Endpoint.loopback(), last.server.port()))
        .lead(retainedJobs);
  }

  private static List<Object> allAbout(String job, RestClient client) throws IOException {
    return List.of(
        client.job(job),
        client.attempts(job, "", ""),
        client.counters(job),
        client.exceptions(job, ""));
  }

  private static long tables(Served served) throws IOException {
    return new LocalFolder(JobStore.pathIn(served.jobStore()))
        .list().stream().filter(name -> name.endsWith(".sst")).count();
  }

  @Test
  void anEarlierJobIsAnsweredForAfterARestartUntilItIsForgotten() throws Exception {
    Served first = standby().lead(10);
    first.run(counting("good", 3));
    first.run(counting("bad", 1).setPayload(ByteString.copyFromUtf8("no such record")));
    assertThat(JobStore.pathIn(first.jobStore()))
        .as("the store, before any question")
        .doesNotExist();
    RestClient client = first.client();
    List<Object> good = allAbout("good", client);
    List<Object> bad = allAbout("bad", client);

    first.close();
    new LocalFolder(first.jobStore()).deleteAll();
    new LocalFolder(folder.resolve("state/store")).deleteAll();
    Served onNewDisk = restart(first, 10);
    assertThat(allAbout("good", client)).isEqualTo(good);
    assertThat(allAbout("bad", client)).isEqualTo(bad);

    // Whatever is read of this history now fails, so the answer can only be the store's.
    Files.writeString(first.histories().resolve("good.events"), "damaged");
    Served onSameDisk = restart(onNewDisk, 10);
    assertThat(allAbout("good", client)).isEqualTo(good);
    assertThat(tables(onSameDisk)).isPositive();

    Served forgetful = restart(onSameDisk, 0);
    until("the store has given its space back", () -> tables(forgetful) == 0);
    assertThat(forgetful.get("/jobs/good/attempts").statusCode()).isEqualTo(404);
  }

  @Test
  void connectionsThatNeverShowTheTokenMakeRoomForTheOwner() throws Exception {
    Served served = standby().lead(10);
    // The oldest connection of all, and the owner's.
    HttpResponse<Stream<String>> events =
        Served.HTTP.send(
            served.owner("GET", "/events", "").build(), HttpResponse.BodyHandlers.ofLines());
    Socket first = services.add(new Socket(InetAddress.getLoopbackAddress(), served.server.port()));
    first.getOutputStream().write("GET / HTTP/1.1\r\nHost: stranger\r\n\r\n".getBytes(UTF_8));
    first.getInputStream().read();
    for (int count = 1; count < Connections.MAX; count++) {
      services.add(new Socket(InetAddress.getLoopbackAddress(), served.server.port()));
    }

    first.setSoTimeout(20_000);
    assertThat(first.getInputStream().readAllBytes()).asString(UTF_8).contains("401");
    assertThat(served.get("/overview").statusCode()).isEqualTo(200);
    served.run(counting("seen", 0));
    assertThat(events.body().anyMatch(line -> line.contains("jobFinished"))).isTrue();
  }

  @Test
  void aClientFollowsAJobThroughARestartAndHearsEachEventOnce() throws Exception {
    Served first = standby().lead(10);
    Path gate = folder.resolve("gate");
    String job =
        "{\"id\": \"job\", \"stages\": [{\"name\": \"wait\","
            + " \"shell\": \"until [ -e '%s' ]; do sleep 0.05; done\"}]}".formatted(gate);
    RestClient client = first.client();
    client.submit(job.getBytes(UTF_8), Map.of());
    List<Event> heard = new CopyOnWriteArrayList<>();
    Future<Boolean> following =
        Services.inBackground(
            "follower",
            () -> {
              client.follow("job", heard::add);
              return true;
            });
    until("it runs", () -> heard.stream().anyMatch(Event::hasAttemptStarted));

    Served second = restart(first, 10);
    Files.createFile(gate);
    Services.await(following);

    List<Event> all = second.session.master().events("job", 0).collectList().block();
    assertThat(heard).hasSameSizeAs(all).anyMatch(Event::hasJobResumed);
    assertThat(heard.subList(0, all.size() - 1)).isEqualTo(all.subList(0, all.size() - 1));
  }

  @Test
  void aStreamFromADroppedPositionIsRefusedAsGone() throws Exception {
    Served served = standby();
    try (Journal journal = Journal.takeOver(served.journal(), "journal").journal()) {
      for (int position = 1; position <= 3; position++) {
        Event tick =
            Event.newBuilder().setPosition(position).setTicked(Ticked.getDefaultInstance()).build();
        journal.append(List.of(tick), true);
        journal.snapshot(Snapshot.newBuilder().setPosition(position).build(), true);
      }
    }

    HttpResponse<String> answer = served.lead(10).get("/events?after=1");

    assertThat(answer.statusCode()).isEqualTo(410);
    assertThat(answer.body()).contains("the journal now begins after event 2");
  }

  @Test
  void aStandbyNamesTheLeaderAndAClientGoesThere() throws Exception {
    Served standby = standby();
    UrlAccess access = new UrlAccess(standby.url, null, standby.keys);
    assertThat(access.find()).isNull();

    Served leader = standby().lead(10);
    standby.server.standBy(leader.session.master()::address);

    assertThat(standby.get("/jobs").statusCode()).isEqualTo(503);
    assertThat(standby.get("/jobs").body()).contains("the leader is " + leader.url);
    assertThat(Served.send(standby.stranger("GET", "/master", "")).statusCode()).isEqualTo(401);
    assertThat(access.find()).isEqualTo(leader.session.master().address());
    assertThat(standby.client().overview().getUser()).isEqualTo("owner");

    standby.client().shutDown("it is evening");
    assertThat(leader.session.ended().get()).isEqualTo("it is evening");
    standby.close();
    assertThat(access.find()).as("an outage, once a master has answered").isNull();
  }

  @Test
  void aWrongUrlOrKeyIsRefusedAtOnceWithTheCause() throws Exception {
    Served served = standby();
    SessionKeys others = new SessionKeys(folder.resolve("other keys"));
    UrlAccess stranger = new UrlAccess(served.url, null, others);
    assertThatThrownBy(stranger::find).hasMessageContaining("there is no key to " + served.url);
    others.save(served.url, new byte[32], ByteString.EMPTY);
    assertThatThrownBy(stranger::find).hasMessageContaining("the token is not this session's");
    assertThatThrownBy(() -> new UrlAccess("host:80")).hasMessageContaining("not a master's URL");
    assertThatThrownBy(
            () -> RestServer.bind(Endpoint.loopback(), served.server.port(), served.secret))
        .isInstanceOf(BindException.class);

    served.close();
    assertThatThrownBy(new UrlAccess(served.url, null, served.keys)::find)
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("no master answers at " + served.url, "refused");
  }

  @Test
  void aKeyIsTheOwnersAloneAndWorksUnderAnotherNameOrAsAnEditorSavesIt() throws Exception {
    Served served = standby();
    Path file = served.keys.fileOf(Http.parse(served.url));
    Path copy =
        Files.writeString(
            folder.resolve("copy"),
            "\uFEFF" + Files.readString(file).toUpperCase(Locale.ROOT).replace("\n", " \r\n"));

    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    assertThat(new UrlAccess(served.url, copy).secret()).isEqualTo(served.secret);
    assertThat(
            new UrlAccess("HTTP://localhost:" + served.server.port() + "/", null, served.keys)
                .secret())
        .isEqualTo(served.secret);
  }

  private Tls newTls(String name) throws Exception {
    Path store = folder.resolve(name + ".p12");
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=" + name,
                "-storepass",
                "password",
                "-keystore",
                store.toString())
            .start();
    assertThat(keytool.waitFor()).isZero();
    return Tls.load(store, "password".toCharArray());
  }

  @Test
  void withTlsAClientTrustsThePublishedCertificateAlone() throws Exception {
    String host = Endpoint.loopback().host();
    Endpoint secure = new Endpoint(host, host, List.of(0), false, newTls("master"), 0);
    Served served = services.add(new Served(folder, secure, 0)).lead(10);
    SessionKeys others = new SessionKeys(folder.resolve("other keys"));
    others.save(served.url, served.secret, newTls("other").certificate());

    assertThat(served.url).startsWith("https://");
    assertThat(served.client().overview().getEpoch())
        .isEqualTo(Rendezvous.find(served.journal()).epoch());
    assertThatThrownBy(new UrlAccess(served.url, null, others)::find)
        .hasMessageContaining("SSLHandshakeException");
    assertThatThrownBy(new UrlAccess(served.url.replace("https", "http"), null, served.keys)::find)
        .hasMessageContaining("uses TLS");
  }

  @Test
  void closingLeavesNoThread() throws Exception {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    Served served = standby().lead(10);
    assertThat(served.get("/metrics").statusCode()).isEqualTo(200);
    assertThat(Served.send(served.owner("POST", "/jobs", "[]")).statusCode()).isEqualTo(400);
    try (Stream<String> open =
        Served.HTTP
            .send(served.owner("GET", "/events", "").build(), HttpResponse.BodyHandlers.ofLines())
            .body()) {
      served.server.close();

      until(
          "its threads have ended",
          () ->
              Thread.getAllStackTraces().keySet().stream()
                  .noneMatch(
                      thread -> !before.contains(thread) && thread.getName().contains("rest")));
      assertThatThrownBy(open::count).hasCauseInstanceOf(IOException.class);
    }
  }
}

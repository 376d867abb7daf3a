package dev.reprise.engine.standalone;

import dev.reprise.decide.Policy;
import dev.reprise.engine.Services;
import dev.reprise.engine.master.Endpoint;
import dev.reprise.engine.master.Master;
import dev.reprise.engine.page.MasterPage;
import dev.reprise.engine.rest.Http;
import dev.reprise.engine.rest.RestServer;
import dev.reprise.engine.session.Session;
import dev.reprise.engine.session.SessionSetting;
import dev.reprise.proto.StartMaster;
import dev.reprise.recovery.Folder;
import dev.reprise.recovery.HistoryException;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A session's master without YARN: alone, or standing by and leading as an election decides. */
public final class StandaloneMaster {
  /**
   * What a master runs on.
   *
   * @param local a folder of this master's own, for what can be made again
   * @param port of its HTTP server; zero for any
   */
  public record Setup(
      SessionFolder folder, Path local, Endpoint endpoint, int port, SessionSetting setting) {}

  /** Told once, when the master first answers at its URL. */
  public interface Herald {
    void ready(String url, byte[] secret) throws IOException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(StandaloneMaster.class);
  private static final Duration TAIL_INTERVAL = Duration.ofMillis(200);
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(1);

  private final Setup setup;
  private final Folder journal;
  private final byte[] secret;
  private final CompletableFuture<Void> stopping = new CompletableFuture<>();
  private int port;

  /** The folder must have been claimed. */
  public StandaloneMaster(Setup setup) throws IOException {
    this.setup = setup;
    journal = setup.folder().journal();
    secret = Rendezvous.agreeOnSecret(journal);
    port = setup.port();
  }

  /** Makes a run return soon, with its jobs left to the next master. For any thread. */
  public void stop() {
    stopping.complete(null);
  }

  /**
   * Leads at once.
   *
   * @return why the session has ended, or nothing after {@link #stop}
   */
  public Optional<String> runAlone(Herald herald) throws IOException {
    try (Term term = new Term()) {
      term.takeOver();
      herald.ready(url(), secret);
      return term.leadUntil(stopping);
    }
  }

  /**
   * Likewise, but stands by whenever another master leads. Needs Curator on the class path.
   *
   * @param servers ZooKeeper's connect string
   * @param timeout how long ZooKeeper waits for a silent leader
   */
  public Optional<String> runElected(String servers, Duration timeout, Herald herald)
      throws IOException {
    try (Election election = new Election(servers, timeout, secret)) {
      Rehearsal.hold(setup.local().resolve("rehearsal"), setup.setting());
      Optional<String> end = Optional.empty();
      for (Herald first = herald; end.isEmpty() && !stopping.isDone(); first = (url, key) -> {}) {
        end = serveTerm(election, first);
      }
      return end;
    }
  }

  private Optional<String> serveTerm(Election election, Herald herald) throws IOException {
    // The candidacy ends last, so that the next leader finds this one's lines closed.
    try (Services afterwards = new Services();
        Term term = new Term()) {
      term.follow();
      Election.Candidacy candidacy = afterwards.add(election.stand(url()));
      herald.ready(url(), secret);
      LOG.info("Standing by");
      CompletableFuture<?> decided = CompletableFuture.anyOf(candidacy.won, stopping);
      while (!comesWithin(TAIL_INTERVAL, decided)) {
        term.follow();
      }
      try {
        return stopping.isDone() ? Optional.empty() : leadElected(term, election, candidacy);
      } catch (HistoryException e) {
        throw e;
      } catch (IOException e) {
        LOG.warn("No longer leading: {}", e.getMessage());
      }
    }
    // Whatever failed may well fail again, so another master gets the first try.
    comesWithin(PAUSE_AFTER_FAILURE, stopping);
    return Optional.empty();
  }

  private Optional<String> leadElected(Term term, Election election, Election.Candidacy candidacy)
      throws IOException {
    LOG.info("Won the election at {}", candidacy.won.join());
    String endedBecause = election.endedBecause();
    if (!endedBecause.isEmpty()) {
      return Optional.of(endedBecause);
    }
    term.takeOver();
    Optional<String> end = term.leadUntil(CompletableFuture.anyOf(stopping, candidacy.lost));
    if (end.isPresent()) {
      election.announceEnd(end.get());
    } else if (!stopping.isDone()) {
      LOG.warn("No longer leading: ZooKeeper has been out of reach for too long");
    }
    return end;
  }

  private static boolean comesWithin(Duration patience, Future<?> event) throws IOException {
    try {
      event.get(patience.toMillis(), TimeUnit.MILLISECONDS);
      return true;
    } catch (TimeoutException e) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    } catch (ExecutionException e) {
      throw new IOException(e);
    }
  }

  /** Final once the herald has been told. */
  public String url() {
    return Http.urlOf(setup.endpoint().host(), port, setup.endpoint().tls() != null);
  }

  private Rendezvous.@Nullable Address leader() {
    try {
      return Rendezvous.find(journal);
    } catch (IOException e) {
      LOG.debug("Could not look for the leader", e);
      return null;
    }
  }

  /** The ports and the state of one time as standby, and of the lead that follows it. */
  private final class Term implements AutoCloseable {
    private final Services services = new Services();
    private final NodeResources nodes = new NodeResources();
    private final RestServer rest;
    private final Master.Standby standby;
    private @Nullable Session session;
    private String lastFault = "";

    Term() throws IOException {
      rest = RestServer.bind(setup.endpoint(), port, secret);
      rest.standBy(StandaloneMaster.this::leader);
      port = rest.port();
      String place = url() + ", process " + ProcessHandle.current().pid();
      standby =
          services.add(
              new Master.Standby(
                  new Master.Site(
                      journal,
                      setup.local().resolve("store"),
                      setup.endpoint().withWebPort(port),
                      StartMaster.newBuilder().setPlace(place).build(),
                      setup.folder().folders())));
    }

    /** A journal that cannot be read just now ends no standby; the takeover will tell. */
    void follow() throws IOException {
      standby.awaitPort();
      try {
        standby.catchUp();
        lastFault = "";
      } catch (IOException e) {
        if (!lastFault.equals(e.toString())) {
          lastFault = e.toString();
          LOG.warn("Cannot follow the journal: {}", e.getMessage());
        }
        comesWithin(PAUSE_AFTER_FAILURE, stopping);
      }
    }

    void takeOver() throws IOException {
      standby.awaitPort();
      Session.Storage storage =
          new Session.Storage(setup.folder().blobs(), setup.local().resolve("scratch"));
      Session started =
          services.add(Session.start(standby, storage, Policy.DEFAULT, setup.setting(), nodes));
      session = started;
      rest.serve(started, nodes, setup.local().resolve("jobs"));
      MasterPage.mount(rest, started.master(), nodes);
      LOG.info("Leading, in epoch {}", started.master().address().epoch());
    }

    /** Why the session has ended, unless the interruption comes first. */
    Optional<String> leadUntil(CompletableFuture<?> interruption) throws IOException {
      CompletableFuture<String> ended = Objects.requireNonNull(session).ended();
      Services.await(CompletableFuture.anyOf(ended, interruption));
      if (!ended.isDone()) {
        return Optional.empty();
      }
      String reason = Services.await(ended);
      nodes.dismiss(reason);
      return Optional.of(reason);
    }

    @Override
    public void close() {
      rest.close();
      services.close();
    }
  }
}

package dev.reprise.yarn.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.engine.Plugins;
import dev.reprise.engine.Services;
import dev.reprise.engine.master.Endpoint;
import dev.reprise.engine.page.MasterPage;
import dev.reprise.engine.rest.Http;
import dev.reprise.engine.rest.RestServer;
import dev.reprise.engine.session.Session;
import dev.reprise.engine.wire.Tls;
import dev.reprise.recovery.HistoryException;
import dev.reprise.recovery.Rendezvous;
import dev.reprise.yarn.ContainerLogs;
import dev.reprise.yarn.Homes;
import dev.reprise.yarn.MasterContainer;
import dev.reprise.yarn.Patience;
import dev.reprise.yarn.ProxiedPage;
import dev.reprise.yarn.Registration;
import dev.reprise.yarn.WorkerContexts;
import dev.reprise.yarn.YarnResources;
import dev.reprise.yarn.YarnWorker;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/**
 * The master of a session's application. It cleans up only when the session has been stopped or has
 * timed out.
 */
public final class SessionMaster {
  static final String SETTINGS_LINK = YarnWorker.SESSION_SETTINGS;
  private static final Logger LOG = LoggerFactory.getLogger(SessionMaster.class);
  private static final String CANNOT_START = "the session cannot start";

  private final SessionFramework framework;
  private final MasterContainer container;
  private final SessionFolder folder;

  private SessionMaster(List<String> arguments) {
    framework =
        Plugins.named(arguments.get(0), SessionFramework.class, SessionFramework::name)
            .orElseThrow(
                () -> new IllegalArgumentException("no framework is named " + arguments.get(0)));
    container =
        new MasterContainer(framework.loadConfiguration(new File(SETTINGS_LINK)), arguments.get(1));
    folder = new SessionFolder(container.staging());
  }

  /** The arguments are the framework's name and the session's folder. */
  public static void main(String[] args) {
    MasterContainer.main(args, arguments -> new SessionMaster(arguments).run());
  }

  private void run() throws IOException {
    SessionTokens tokens = new SessionTokens(container.staging(), container.logIn());
    CompletableFuture<String> page = new CompletableFuture<>();
    Registration registration =
        new Registration(container.conf(), container.host(), () -> -1, page);
    String reason;
    try (Services services = new Services()) {
      Future<String> end;
      try {
        end = start(registration, page, tokens, services);
      } catch (IOException e) {
        if (!isLasting(e)) {
          throw e;
        }
        page.complete("");
        MasterContainer.failForGood(registration, CANNOT_START, e);
        return;
      }
      reason = Services.await(end);
    }
    LOG.info("The session ends, because {}", reason);
    // In this order: with the journal gone, another attempt would take the session for a new one.
    registration.unregister(
        FinalApplicationStatus.SUCCEEDED, "The session ended, because " + reason, "");
    container.staging().delete();
  }

  /** The next master would get the same files and the same tokens. */
  private static boolean isLasting(IOException fault) {
    IOException cause =
        fault instanceof RemoteException remote ? remote.unwrapRemoteException() : fault;
    return cause instanceof FileNotFoundException
        || cause instanceof NoSuchFileException
        || cause instanceof HistoryException
        || cause instanceof SecretManager.InvalidToken;
  }

  /** The result yields why the session has ended. */
  private Future<String> start(
      Registration registration,
      CompletableFuture<String> page,
      SessionTokens tokens,
      Services services)
      throws IOException {
    Endpoint endpoint = container.endpoint(List.of(0), loadKey());
    RestServer rest =
        services.add(
            RestServer.bind(endpoint, 0, Rendezvous.readSecret(container.staging().journal())));
    if (framework.isPublic(container.conf())) {
      rest.allowReadsFrom(ProxiedPage.proxies(container.conf()));
    }
    page.complete(Http.urlOf(container.host(), rest.port(), endpoint.tls() != null) + "/");
    container.checkJournal(registration);
    Configuration conf = container.conf();
    SessionFramework.Support support = framework.open(container, registration);
    Map<String, LocalResource> runtime = folder.readRuntime();
    YarnResources yarn =
        new YarnResources(
            registration,
            support,
            new WorkerContexts(support, container.staging(), () -> runtime, tokens),
            conf);
    Session session =
        services.add(
            Session.start(
                container.site(endpoint.withWebPort(rest.port())),
                new Session.Storage(
                    container.staging().blobs(), Path.of("scratch").toAbsolutePath()),
                Patience.policy(conf),
                SessionRequest.read(conf, support, Homes.histories(conf).toString()),
                yarn));
    ContainerLogs logs = services.add(new ContainerLogs(conf));
    rest.serve(session, logs, Path.of("finished").toAbsolutePath());
    MasterPage.mount(rest, session.master(), logs);
    tokens.deadline().ifPresent(deadline -> shutDownAt(deadline, session, services));
    return Mono.firstWithSignal(Mono.fromFuture(session.ended()), yarn.<String>failure())
        .toFuture();
  }

  private static void shutDownAt(Instant deadline, Session session, Services services) {
    var unused =
        services
            .thread("expiry")
            .schedule(
                () -> session.shutDown("its tokens are about to expire, and it has no keytab"),
                Duration.between(Instant.now(), deadline).toMillis(),
                TimeUnit.MILLISECONDS);
  }

  private @Nullable Tls loadKey() throws IOException {
    if (!folder.files().exists(SessionFolder.KEY_STORE)) {
      return null;
    }
    Path copy =
        Files.write(Files.createTempFile("key", null), folder.read(SessionFolder.KEY_STORE));
    try {
      return Tls.load(
          copy, new String(folder.read(SessionFolder.KEY_PASSWORD), UTF_8).toCharArray());
    } finally {
      Files.delete(copy);
    }
  }
}

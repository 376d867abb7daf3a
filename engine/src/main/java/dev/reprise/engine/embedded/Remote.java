package dev.reprise.engine.embedded;

import dev.reprise.engine.Services;
import dev.reprise.engine.client.SessionAccess;
import dev.reprise.engine.client.SessionClient;
import dev.reprise.engine.page.MasterPage;
import dev.reprise.events.EventCursor;
import dev.reprise.proto.Event;
import dev.reprise.proto.KillJob;
import dev.reprise.proto.Summary;
import java.io.IOException;
import java.net.URI;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Scheduler;

/** A session in another process. */
public final class Remote implements Backend {
  private final Services services = new Services();
  private final Scheduler readers = services.elastic("follower");
  private final SessionAccess access;
  private final SessionClient session;

  /** Refuses a session that cannot be reached. */
  public Remote(SessionAccess access) throws IOException {
    this.access = access;
    session = services.add(new SessionClient(access));
    try {
      session.jobs();
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  @Override
  public boolean needsClasses() {
    return true;
  }

  @Override
  public void submit(Submission job) throws IOException {
    session.submit(job.spec(), job.blobs());
  }

  @Override
  public Flux<Event> events(String job, long after) {
    return Flux.using(() -> session.events(job, after), EventCursor::toFlux).subscribeOn(readers);
  }

  @Override
  public String kill(KillJob request) throws IOException {
    return session.kill(request);
  }

  @Override
  public Summary jobs() throws IOException {
    return session.jobs();
  }

  @Override
  public URI page() throws IOException {
    return MasterPage.link(access);
  }

  @Override
  public void close() {
    services.close();
  }
}

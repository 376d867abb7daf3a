package dev.reprise.engine.page;

import dev.reprise.engine.Services;
import dev.reprise.engine.WorkerLogs;
import dev.reprise.engine.client.SessionAccess;
import dev.reprise.engine.master.Master;
import dev.reprise.engine.rest.Http;
import dev.reprise.engine.rest.RestServer;
import dev.reprise.engine.wire.Secrets;
import dev.reprise.events.EventCursor;
import dev.reprise.proto.Event;
import dev.reprise.recovery.Rendezvous;
import dev.reprise.recovery.source.HistorySource;
import dev.reprise.recovery.source.HistorySources;
import dev.reprise.state.State;
import java.io.IOException;
import java.net.URI;
import java.util.HexFormat;
import reactor.core.publisher.Flux;

/** The page of a master in this process. */
public final class MasterPage {
  /** With room for the state that it is replayed into, and for an explanation. */
  private static final long BYTES_PER_TASK = 400;

  private MasterPage() {}

  /** It may take a quarter of the heap, so that looking cannot end the master. */
  public static Page of(Master master, Page.Logs logs) {
    long mostTasks = Runtime.getRuntime().maxMemory() / 4 / BYTES_PER_TASK;
    return new Page(new RecordedAnswers(new KeptRecording(new Durable(master), mostTasks), logs));
  }

  /** Serves a session's page at the root of its port, and below its {@link #link}. */
  public static void mount(RestServer server, Master master, WorkerLogs logs) throws IOException {
    Page page = of(master, PageLogs.onNodes(logs));
    String path = linkPath(Rendezvous.readSecret(master.site().journal()));
    page.routes("").forEach(server::add);
    page.routes(path).forEach(server::add);
    server.allowReadsBelow(path);
  }

  /** Where a browser gets the read-only view without the token, while the present master leads. */
  public static URI link(SessionAccess session) throws IOException {
    Rendezvous.Address master = session.find();
    if (master == null) {
      throw new IOException(session.name() + " has no master just now");
    }
    return URI.create(Http.urlOf(master) + linkPath(session.secret()) + "/");
  }

  private static String linkPath(byte[] secret) {
    return "/page/" + HexFormat.of().formatHex(Secrets.derive(secret, "reprise page link 1"));
  }

  /** What the master has stored, from wherever is nearest. */
  private record Durable(Master master) implements HistorySource {
    @Override
    public String name() {
      return master.site().journal().locate("");
    }

    @Override
    public State base() throws IOException {
      return HistorySources.ofJournal(name(), master.site().journal()).base();
    }

    @Override
    public boolean canGrow() {
      return true;
    }

    @Override
    public EventCursor after(long position) throws IOException {
      long last = Services.await(master.inspect(State::position));
      Flux<Event> events =
          position >= last
              ? Flux.empty()
              : master.eventsAfter(position).takeUntil(event -> event.getPosition() >= last);
      return EventCursor.of(events.toStream());
    }
  }
}

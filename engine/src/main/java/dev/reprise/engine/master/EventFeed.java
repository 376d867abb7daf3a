package dev.reprise.engine.master;

import dev.reprise.engine.Services;
import dev.reprise.events.EventCursor;
import dev.reprise.events.EventStream;
import dev.reprise.proto.Event;
import dev.reprise.recovery.EventStore;
import dev.reprise.recovery.History;
import dev.reprise.recovery.Journal;
import dev.reprise.state.Events;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Serves the durable events from wherever is nearest: memory, RocksDB, or the journal. RocksDB is
 * itself filled by a subscriber, so neither its start nor its failure can hold a job up.
 */
final class EventFeed implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EventFeed.class);
  private static final int RECENT_EVENTS = 4_096;
  private static final int UNREAD_EVENTS = 1 << 17;

  private final Journal journal;
  private final EventStream stream;
  private final Services services = new Services();
  private final Scheduler readers = Schedulers.fromExecutor(services.threads("reader", 4), true);
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Future<?> storing;
  private volatile @Nullable EventStore store;

  EventFeed(Journal.Recovered recovered, Path storeFolder, Duration storeDelay) {
    journal = recovered.journal();
    long position = recovered.state().position();
    stream = new EventStream(position, RECENT_EVENTS, UNREAD_EVENTS);
    storing =
        Services.inBackground(
            "store",
            () ->
                (storeDelay.isZero() || !closed.await(storeDelay.toMillis(), TimeUnit.MILLISECONDS))
                    && fillStore(storeFolder, recovered.snapshotPosition(), position));
  }

  private boolean fillStore(Path folder, long snapshotPosition, long recoveredPosition) {
    try (EventStore opened =
        EventStore.open(folder, journal, snapshotPosition, recoveredPosition)) {
      store = opened;
      do {
        opened.dropUpTo(journal.base());
        for (List<Event> page :
            stream
                .after(opened.end(), this::fromJournal, readers)
                .onErrorComplete()
                .toIterable(2)) {
          opened.append(page);
          opened.dropUpTo(Math.min(journal.base(), opened.end()));
        }
        // The journal may have been trimmed past a store that was slow.
      } while (opened.end() < journal.base());
      return true;
    } catch (IOException | RuntimeException | LinkageError e) {
      LOG.warn("Going on without the local store in {}: {}", folder, e.toString());
      return false;
    }
  }

  Scheduler readers() {
    return readers;
  }

  void publish(List<Event> events) {
    stream.publish(events);
  }

  void end(@Nullable Throwable failure) {
    stream.end(failure);
  }

  /** A job's events after the position, up to its last. */
  Flux<Event> ofJob(String job, long after) {
    return events(after, job)
        .filter(event -> Events.jobOf(event).equals(job))
        .takeUntil(Event::hasJobArchived);
  }

  /** Likewise, but only up to a position that is durable. */
  Flux<Event> ofJob(String job, long after, long last) {
    return after >= last
        ? Flux.empty()
        : after(after)
            .takeUntil(event -> event.getPosition() >= last)
            .filter(event -> Events.jobOf(event).equals(job));
  }

  /** All events after the position. */
  Flux<Event> after(long position) {
    return events(position, "");
  }

  private Flux<Event> events(long after, String job) {
    EventStream.Storage storage =
        new EventStream.Storage() {
          @Override
          public EventCursor after(long position, long last) throws IOException {
            EventStore open = store;
            return open != null && open.covers(position, last)
                ? open.after(position, job)
                : fromJournal(position, last);
          }

          /** What the store lacks is likely still in memory, and the journal is slow to seek in. */
          @Override
          public long reach(long position, long last) {
            EventStore open = store;
            return open != null && open.covers(position, position + 1)
                ? Math.min(last, open.end())
                : last;
          }
        };

    return stream.after(after, storage, readers).concatMapIterable(page -> page, 2);
  }

  private EventCursor fromJournal(long position, long last) throws IOException {
    History history = History.ofJournal(journal.folder(), position);
    return new EventCursor() {
      private long seen = position;

      @Override
      public @Nullable Event next() throws IOException {
        Event event = history.next();
        if (event != null) {
          seen = event.getPosition();
        } else if (seen < last) {
          // A subscriber would otherwise go on from memory, with a gap.
          throw new IOException(
              "the journal ends at event " + seen + ", though " + last + " was written");
        }
        return event;
      }

      @Override
      public void close() throws IOException {
        history.close();
      }
    };
  }

  @Override
  public void close() throws IOException {
    closed.countDown();
    stream.end(null);
    Services.await(storing);
    services.close();
  }
}

package dev.reprise.engine.rest;

import dev.reprise.engine.Services;
import dev.reprise.engine.master.Master;
import dev.reprise.events.EventCursor;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Event;
import dev.reprise.recovery.JobRows;
import dev.reprise.recovery.JobStore;
import dev.reprise.recovery.TrimmedException;
import dev.reprise.state.Attempt;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;

/**
 * Keeps the job store in step with a master. A job is put in when it is first asked about, and
 * brought up to date at each question, so one that nobody asks about costs nothing.
 */
final class JobDetails implements AutoCloseable {
  private static final int LOCKS = 64;

  interface Question<T> {
    T ask(JobRows rows, List<AttemptId> running) throws IOException;
  }

  private record Present(
      long position,
      long submitPosition,
      long submitTime,
      boolean isArchived,
      List<AttemptId> running) {}

  private final Master master;
  private final Path folder;
  private final List<Object> locks = Stream.generate(Object::new).limit(LOCKS).toList();
  private @Nullable JobStore store;
  private boolean closed;

  JobDetails(Master master, Path folder) {
    this.master = master;
    this.folder = folder;
  }

  /** The answer reflects every event that was durable when the question came. */
  <T> T read(String job, Question<T> question) throws IOException {
    // The state is read under the lock, so that a job is never filled after it was dropped.
    synchronized (lockOf(job)) {
      Present present =
          Jobs.read(
              master,
              job,
              (state, found) ->
                  new Present(
                      state.position(),
                      found.submitPosition(),
                      found.submitTime(),
                      found.isArchived(),
                      found.attempts().stream()
                          .filter(Attempt::isRunning)
                          .map(Attempt::id)
                          .toList()));
      JobRows rows =
          opened()
              .rowsOf(
                  job, present.submitPosition(), present.submitTime(), master.address().epoch());
      if (!rows.isFinished() && rows.position() < present.position()) {
        fill(job, rows, present);
      }
      return question.ask(rows, present.running());
    }
  }

  private void fill(String job, JobRows rows, Present present) throws IOException {
    Flux<Event> events =
        present.isArchived()
            ? master.history(job)
            : master
                .eventsAfter(rows.position())
                .takeUntil(event -> event.getPosition() >= present.position())
                // The job has been archived meanwhile.
                .onErrorResume(TrimmedException.class, trimmed -> master.history(job));
    try (EventCursor cursor = EventCursor.of(events.toStream())) {
      rows.fill(cursor, present.isArchived() ? 0 : present.position());
    }
    if (present.isArchived() && !rows.isFinished()) {
      throw new ProblemException(410, "the history of " + job + " is cut short");
    }
  }

  /** Drops what was forgotten while no master had this disk. Opens no store that is not there. */
  void sweep() {
    try {
      if (Files.exists(JobStore.pathIn(folder))) {
        opened();
      }
    } catch (IOException e) {
      warn(e);
    }
  }

  void forget(String job) {
    synchronized (lockOf(job)) {
      JobStore open = ifOpen();
      try {
        if (open != null) {
          open.drop(job);
        }
      } catch (IOException e) {
        warn(e);
      }
    }
  }

  private void warn(IOException failure) {
    if (!master.ended().isDone()) {
      LoggerFactory.getLogger(JobDetails.class).warn("Could not tidy the job store", failure);
    }
  }

  private Object lockOf(String job) {
    return locks.get(Math.floorMod(job.hashCode(), LOCKS));
  }

  private synchronized @Nullable JobStore ifOpen() {
    return store;
  }

  private synchronized JobStore opened() throws IOException {
    if (closed) {
      throw new ProblemException(503, "this master is stopping");
    }
    if (store != null) {
      return store;
    }
    JobStore open = JobStore.open(folder);
    store = open;
    List<String> stored = open.jobs();
    for (String job :
        Services.await(
            master.inspect(
                state -> stored.stream().filter(id -> state.job(id) == null).toList()))) {
      open.drop(job);
    }
    return open;
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (store != null) {
      store.close();
      store = null;
    }
  }
}

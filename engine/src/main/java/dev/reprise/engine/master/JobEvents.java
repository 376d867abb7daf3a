package dev.reprise.engine.master;

import dev.reprise.engine.RefusedException;
import dev.reprise.proto.Event;
import dev.reprise.proto.Follow;
import dev.reprise.proto.JobArchived;
import dev.reprise.recovery.Excerpt;
import dev.reprise.recovery.Folder;
import dev.reprise.recovery.History;
import dev.reprise.state.Events;
import dev.reprise.state.Job;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/** One job's events, from the journal while it is active and from its own history after that. */
record JobEvents(MasterLoop loop, EventFeed feed, Master.Folders folders, Scheduler readers) {
  /**
   * Where a job's events lie.
   *
   * @param start none of them is at or before this position
   */
  private record Whereabouts(long start, long present, boolean isArchived, String historyFolder) {
    boolean isKnown() {
      return start < present;
    }
  }

  /**
   * The events after a position, up to the job's archiving, with a mark between past and future.
   */
  <T> Flux<T> follow(Follow request, Function<Event, T> shown, Mono<T> caughtUp) {
    String job = request.getJob();
    long after = request.getAfter();
    return locate(job)
        .flatMapMany(
            where -> {
              if (request.getMustExist() && !where.isKnown()) {
                return Flux.error(new RefusedException("the session knows no job " + job));
              }
              // The archiving comes whatever the position, so that a follower knows the end.
              Predicate<Event> isWanted =
                  event ->
                      (event.getPosition() > after || event.hasJobArchived())
                          && Events.jobOf(event).equals(job);
              long from = Math.max(where.isArchived() ? 0 : after, where.start());
              Flux<T> journal =
                  Flux.concat(
                      feed.ofJob(job, from, where.present())
                          .takeUntil(Event::hasJobArchived)
                          .filter(isWanted)
                          .map(shown),
                      caughtUp);
              Flux<Event> file = fromFile(job, where);
              if (file != null) {
                return file.filter(isWanted).map(shown).concatWith(caughtUp);
              }
              return where.isArchived()
                  ? journal
                  : journal.concatWith(feed.ofJob(job, Math.max(from, where.present())).map(shown));
            });
  }

  /** An archived job's events with those of its masters and workers, as far as they can be had. */
  Flux<Event> history(String job) {
    return locate(job)
        .flatMapMany(
            where -> {
              Flux<Event> file = fromFile(job, where);
              return file != null
                  ? file
                  : feed.ofJob(job, where.start(), where.present())
                      .takeUntil(Event::hasJobArchived);
            });
  }

  private Mono<Whereabouts> locate(String id) {
    return Mono.fromFuture(
            () ->
                loop.inspect(
                    state -> {
                      Job job = state.job(id);
                      return job == null
                          ? new Whereabouts(state.position(), state.position(), false, "")
                          : new Whereabouts(
                              job.submitPosition() - 1,
                              state.position(),
                              job.isArchived(),
                              job.spec().getHistoryFolder());
                    }),
            true)
        .publishOn(readers);
  }

  /**
   * Null if the job has no file: it is still active, or the file could not be written or is gone.
   */
  private @Nullable Flux<Event> fromFile(String job, Whereabouts where) {
    if (!where.isArchived() || where.historyFolder().isEmpty()) {
      return null;
    }
    String name = Excerpt.fileName(job);
    try {
      Folder folder = folders.open(where.historyFolder());
      if (!folder.exists(name)) {
        return null;
      }
      JobArchived archived =
          JobArchived.newBuilder().setJob(job).setFile(folder.locate(name)).build();
      return Flux.using(() -> History.ofFile(folder, name), History::toFlux)
          // The file is written before the event that says so.
          .concatMapIterable(
              event ->
                  event.hasJobFinished()
                      ? List.of(
                          event,
                          event.toBuilder()
                              .setPosition(event.getPosition() + 1)
                              .setJobArchived(archived)
                              .build())
                      : List.of(event))
          .subscribeOn(readers);
    } catch (IOException e) {
      return Flux.error(e);
    }
  }
}

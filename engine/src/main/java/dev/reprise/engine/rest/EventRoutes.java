package dev.reprise.engine.rest;

import dev.reprise.engine.Services;
import dev.reprise.engine.master.Master;
import dev.reprise.proto.Event;
import dev.reprise.state.State;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Events as server-sent streams, each with its position as its id. */
final class EventRoutes {
  static final int MAX_STREAMS = 128;

  /** A comment this often keeps proxies patient, and shows either side that the other has gone. */
  static final Duration BEAT = Duration.ofSeconds(10);

  private static final int PREFETCH = 16;
  private static final String END = "";

  private record Present(long position, boolean isArchived) {}

  private final Master master;
  private final Semaphore streams = new Semaphore(MAX_STREAMS);

  EventRoutes(Master master) {
    this.master = master;
  }

  List<Route> routes() {
    return List.of(
        Route.view(
            "/events",
            operation("streamEvents", "All events, by default from now on."),
            this::ofSession),
        Route.view(
            "/jobs/{job}/events",
            operation("streamJobEvents", "A job's events, by default from its first to its last.")
                .gives(204, "The job has no later event, and never will."),
            this::ofJob));
  }

  private static Operation operation(String id, String summary) {
    return new Operation(id, summary)
        .number("after", "The position after which to begin.")
        .header(Http.LAST_EVENT_ID, "The same, and it prevails.")
        .gives(200, "One event in each `data`.", Http.EVENT_STREAM, Event.getDefaultInstance());
  }

  private Mono<Void> ofSession(Call call) throws IOException {
    long present = Services.await(master.inspect(State::position));
    long after = positionIn(call, present, present);
    return stream(call, after, master.eventsAfter(after), after < present);
  }

  private Mono<Void> ofJob(Call call) throws IOException {
    String id = call.variable("job");
    Present present =
        Jobs.read(master, id, (state, job) -> new Present(state.position(), job.isArchived()));
    long after = positionIn(call, 0, present.position());
    // The master repeats a job's last event, for which a browser would reconnect without end.
    Flux<Event> later = master.events(id, after).filter(event -> event.getPosition() > after);
    return stream(call, after, later, present.isArchived());
  }

  private static long positionIn(Call call, long fallback, long present) throws ProblemException {
    String last = call.header(Http.LAST_EVENT_ID);
    long after =
        last == null || last.isEmpty()
            ? call.number("after", fallback, 0, Long.MAX_VALUE)
            : Call.parse(Http.LAST_EVENT_ID, last, 0, Long.MAX_VALUE);
    if (after > present) {
      throw new ProblemException(
          410, "the journal has no event " + after + ": it ends at " + present);
    }
    return after;
  }

  /** Where the first event is in the past, the status waits for it, since it may be gone. */
  private Mono<Void> stream(Call call, long after, Flux<Event> events, boolean beginsInPast) {
    return Mono.using(
        () -> {
          if (!streams.tryAcquire()) {
            throw new ProblemException(
                429, "the master serves " + MAX_STREAMS + " streams at most");
          }
          return streams;
        },
        held ->
            beginsInPast
                ? events
                    .switchOnFirst(
                        (first, all) ->
                            first.hasValue()
                                ? send(call, after, all)
                                : all.then(Mono.defer(() -> call.answer(204))))
                    .then()
                : send(call, after, events),
        Semaphore::release);
  }

  /** A failure only ends the stream. The client resumes, and is then told of it with a status. */
  private static Mono<Void> send(Call call, long after, Flux<Event> events) {
    Flux<String> frames =
        events
            .onErrorComplete()
            .publishOn(call.threads(), PREFETCH)
            .map(
                event ->
                    "id: "
                        + event.getPosition()
                        + "\ndata: "
                        + Call.json(call.shown(event))
                        + "\n\n")
            .concatWithValues(END);
    Flux<String> beats =
        Flux.interval(BEAT, call.timer()).map(beat -> ":\n\n").onBackpressureDrop();
    return call.stream(
        Http.EVENT_STREAM,
        Flux.merge(PREFETCH, frames, beats)
            .takeWhile(frame -> !frame.equals(END))
            .startWith("id: " + after + "\n\n"));
  }
}

package dev.reprise.engine.master;

import dev.reprise.events.EventCursor;
import dev.reprise.proto.Command;
import dev.reprise.proto.Event;
import dev.reprise.proto.RecordArchive;
import dev.reprise.recovery.Excerpt;
import dev.reprise.recovery.TrimmedException;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;

/** Leaves a finished job's own history where the job asked for it. */
record Archiver(EventFeed feed, Prologues prologues, Master.Folders folders) {
  private static final Logger LOG = LoggerFactory.getLogger(Archiver.class);

  /** A history that cannot be written is reported, but does not change the job's result. */
  Command archive(MasterLoop.FinishedJob job) {
    RecordArchive.Builder record = RecordArchive.newBuilder().setJob(job.id());
    List<Event> prologue = prologues.take(job.id());
    if (!job.historyFolder().isEmpty()) {
      try {
        record.setFile(write(job, prologue));
      } catch (IOException | RuntimeException e) {
        LOG.debug("Could not write the history of {} to {}", job.id(), job.historyFolder(), e);
        record.setError(
            "could not write it to "
                + job.historyFolder()
                + ": "
                + e.toString().lines().findFirst().orElse(""));
      }
    }
    return Command.newBuilder().setRecordArchive(record).build();
  }

  private String write(MasterLoop.FinishedJob job, @Nullable List<Event> prologue)
      throws IOException {
    // A session's journal may no longer begin with that master.
    Flux<Event> before =
        prologue != null
            ? Flux.fromIterable(prologue)
            : feed.after(job.masterPosition() - 1).take(1).onErrorComplete(TrimmedException.class);
    Stream<Event> stream =
        before
            .concatWith(
                feed.after(job.submitPosition() - 1)
                    .takeUntil(event -> event.getPosition() >= job.lastPosition()))
            .toStream();

    try (EventCursor cursor = EventCursor.of(stream)) {
      return Excerpt.write(folders.open(job.historyFolder()), job.id(), cursor);
    }
  }
}

package dev.reprise.cli;

import dev.reprise.events.EventCursor;
import dev.reprise.proto.Event;
import dev.reprise.recovery.source.HistorySource;
import dev.reprise.recovery.source.Point;
import dev.reprise.recovery.source.Subject;
import dev.reprise.state.Events;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "events", description = "Prints a history's events, one JSON object a line.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class EventsCommand implements Callable<Integer> {
  private static final long LEAST_REST_MILLIS = 200;

  /** A job is archived just after its end, unless its master has stopped by then. */
  private static final long ARCHIVE_PATIENCE_MILLIS = 10_000;

  @Mixin private HistoryArgument history;

  @Option(names = "--job", paramLabel = "ID", description = "Only this job's.")
  private String job = "";

  @Mixin private SubjectOptions subject;

  @Option(
      names = "--type",
      split = ",",
      paramLabel = "TYPE",
      converter = Converters.ToKind.class,
      description = "Only these, as in attemptFailed,twinQueued.")
  private Set<Event.KindCase> kinds = new HashSet<>();

  @Option(
      names = "--since",
      paramLabel = "POINT",
      converter = Converters.ToPoint.class,
      description = Converters.POINTS)
  private Point since = new Point(Point.Kind.POSITION, 0);

  @Option(
      names = "--until",
      paramLabel = "POINT",
      converter = Converters.ToPoint.class,
      description = "Likewise. Both ends are included.")
  private Point until = Point.END;

  @Option(
      names = {"-f", "--follow"},
      description = "Waits for a journal's new events, up to --until or the end of the --job.")
  private boolean follows;

  private boolean hasPrinted;
  private boolean hasSeenJob;
  private long archiveDue = Long.MAX_VALUE;
  private long position;
  private long firstTime = -1;

  @Override
  public Integer call() throws IOException, InterruptedException {
    HistorySource source = history.open();
    position = source.base().position();
    if (position > 0) {
      System.err.println("The session has dropped the events up to " + position + ".");
    }
    try (StandardOutput out = new StandardOutput()) {
      long start = System.nanoTime();
      boolean wantsMore = print(source, out);
      if (wantsMore && follows && source.canGrow() && !job.isEmpty() && !hasSeenJob) {
        System.err.println(
            "Waiting for " + Terminal.oneLine(job) + ", which the journal does not have yet.");
      }
      while (wantsMore && follows && source.canGrow()) {
        out.flush();
        // Files cannot push. Each look reads the last segment again, so a long one earns a rest.
        Thread.sleep(restAfter(System.nanoTime() - start));
        start = System.nanoTime();
        try {
          wantsMore = print(source, out);
        } catch (NoSuchFileException | FileNotFoundException e) {
          System.err.println("The journal is gone. A job that has ended leaves an .events file.");
          wantsMore = false;
        }
      }
    }
    if (!hasPrinted && firstTime >= 0) {
      System.err.println("No event passes the filters.");
    }
    return 0;
  }

  private static long restAfter(long nanos) {
    return Math.min(2_000, Math.max(LEAST_REST_MILLIS, 3 * TimeUnit.NANOSECONDS.toMillis(nanos)));
  }

  /** Says whether later events could still be wanted. */
  private boolean print(HistorySource source, StandardOutput out) throws IOException {

    boolean jobHasEnded = false;
    try (EventCursor events = source.after(position)) {
      for (Event event = events.next(); event != null && out.isRead(); event = events.next()) {
        position = event.getPosition();
        firstTime = firstTime < 0 ? event.getTime() : firstTime;
        if (until.place(event, firstTime) > 0) {
          return false;
        }
        if (isWanted(event)) {
          out.line(Terminal.json(event));
          hasPrinted = true;
        }
        if (!job.isEmpty() && Events.jobOf(event).equals(job)) {
          hasSeenJob = true;
          if (event.hasJobFinished()) {
            archiveDue =
                Math.min(event.getTime(), System.currentTimeMillis()) + ARCHIVE_PATIENCE_MILLIS;
          }
          jobHasEnded |= event.hasJobArchived();
        }
      }
    }
    return out.isRead() && !jobHasEnded && System.currentTimeMillis() < archiveDue;
  }

  private boolean isWanted(Event event) {
    return since.place(event, firstTime) >= 0
        && (kinds.isEmpty() || kinds.contains(event.getKindCase()))
        && (job.isEmpty() || Events.jobOf(event).equals(job))
        && subject
            .subject()
            .map(wanted -> Subject.of(event).filter(wanted::covers).isPresent())
            .orElse(true);
  }
}

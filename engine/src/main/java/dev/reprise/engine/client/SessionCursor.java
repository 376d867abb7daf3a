package dev.reprise.engine.client;

import dev.reprise.engine.RefusedException;
import dev.reprise.events.EventCursor;
import dev.reprise.proto.Event;
import dev.reprise.proto.FromMaster;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A job's events from a session. When a line breaks, the next goes on after the last one seen. */
final class SessionCursor implements EventCursor {
  private final SessionLines lines;
  private final String job;
  private long seen;
  private boolean ended;
  private volatile @Nullable MasterCall line;
  private volatile boolean abandoned;

  SessionCursor(SessionLines lines, String job, long after) {
    this.lines = lines;
    this.job = job;
    this.seen = after;
  }

  @Override
  public @Nullable Event next() throws IOException {
    while (!ended) {
      MasterCall current = line;
      if (current == null) {
        current =
            lines.callAndKeep(
                call -> {
                  call.askForEvents(job, seen, true);
                  return call;
                });
        line = current;
      }
      try {
        FromMaster message = current.receive();
        if (message.hasReply()) {
          throw new RefusedException(message.getReply().getRefusal());
        }
        if (message.hasEvent()) {
          seen = message.getEvent().getPosition();
          ended = message.getEvent().hasJobArchived();
          return message.getEvent();
        }
      } catch (RefusedException e) {
        throw e;
      } catch (IOException e) {
        lines.hangUp(current);
        line = null;
        ended = abandoned || lines.isClosed();
      }
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    abandoned = true;
    MasterCall current = line;
    if (current != null) {
      lines.hangUp(current);
    }
  }
}

package dev.reprise.engine.client;

import dev.reprise.engine.MasterSearch;
import dev.reprise.engine.RefusedException;
import dev.reprise.engine.Services;
import dev.reprise.recovery.Rendezvous;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A client's lines to whichever master a session has just now. Safe for any thread. */
final class SessionLines implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(SessionLines.class);

  private static final Duration NOTABLE_WAIT = Duration.ofSeconds(5);

  /** Safe to repeat, since a line may break before the answer comes. */
  interface Request<T> {
    T make(MasterCall call) throws IOException;
  }

  private final SessionAccess access;
  private final Set<MasterCall> open = ConcurrentHashMap.newKeySet();
  private volatile Rendezvous.@Nullable Address known;
  private volatile boolean closed;

  SessionLines(SessionAccess access) {
    this.access = access;
  }

  /** Makes the request on a line of its own. */
  <T> T call(Request<T> request) throws IOException {
    return onNewLine(request, false);
  }

  /** Likewise, but the line stays open until the caller hangs it up. */
  <T> T callAndKeep(Request<T> request) throws IOException {
    return onNewLine(request, true);
  }

  boolean isClosed() {
    return closed;
  }

  void hangUp(MasterCall call) throws IOException {
    open.remove(call);
    call.close();
  }

  /** Dials until the request has been made. */
  private <T> T onNewLine(Request<T> request, boolean keeps) throws IOException {
    long since = System.nanoTime();
    boolean told = false;
    while (true) {
      IOException failure = null;
      Rendezvous.Address address = known;
      boolean isRemembered = address != null;
      try {
        address = address == null ? access.find() : address;
        if (address != null) {
          MasterCall call = new MasterCall(address, access.secret());
          known = address;
          open.add(call);
          long dialled = System.nanoTime();
          boolean kept = false;
          try {
            checkNotClosed();
            T answer = request.make(call);
            kept = keeps;
            return answer;
          } finally {
            if (!kept) {
              hangUp(call);
            }
            // A line that held for a while shows that the session lives.
            since =
                System.nanoTime() - dialled > NOTABLE_WAIT.toNanos() ? System.nanoTime() : since;
          }
        }
      } catch (RefusedException e) {
        throw e;
      } catch (IOException e) {
        failure = e;
        LOG.debug("No master of {} is in reach", access.name(), e);
      }
      known = null;
      checkNotClosed();
      Duration waited = Duration.ofNanos(System.nanoTime() - since);
      if (waited.compareTo(MasterSearch.PATIENCE) > 0) {
        throw new IOException(
            "no master of "
                + access.name()
                + " has answered for "
                + waited.toMinutes()
                + " minutes",
            failure);
      }
      if (!told && waited.compareTo(NOTABLE_WAIT) > 0) {
        told = true;
        LOG.info("Waiting for a master of {}", access.name());
      }
      Services.pause(isRemembered ? 0 : MasterSearch.pauseMillisAfter(waited));
    }
  }

  private void checkNotClosed() throws IOException {
    if (closed) {
      throw new IOException("the client of " + access.name() + " has been closed");
    }
  }

  @Override
  public void close() throws IOException {
    closed = true;
    for (MasterCall call : open) {
      call.close();
    }
  }
}

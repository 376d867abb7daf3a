package dev.reprise.engine.client;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.Services;
import dev.reprise.engine.blob.Blobs;
import dev.reprise.events.EventCursor;
import dev.reprise.proto.Event;
import dev.reprise.proto.FromMaster;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.KillJob;
import dev.reprise.proto.Reply;
import dev.reprise.proto.StopAttempt;
import dev.reprise.proto.Summary;
import dev.reprise.proto.ToMaster;
import dev.reprise.recovery.Rendezvous;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A client's dealings with a session, through any number of its masters. Safe for any thread. */
public final class SessionClient implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(SessionClient.class);

  /** Longer than YARN takes to replace a master that hangs. */
  private static final Duration PATIENCE = Duration.ofMinutes(20);

  private static final Duration NOTABLE_WAIT = Duration.ofSeconds(5);
  private static final long MAX_PAUSE_MILLIS = 1_000;

  /** Safe to repeat, since a line may break before the answer comes. */
  private interface Request<T> {
    T make(MasterCall call) throws IOException;
  }

  private final SessionAccess access;
  private final Set<MasterCall> open = ConcurrentHashMap.newKeySet();
  private volatile Rendezvous.@Nullable Address known;
  private volatile boolean closed;

  public SessionClient(SessionAccess access) {
    this.access = access;
  }

  /** The empty string if the session cannot give one. */
  public String newJobId(String kind) throws IOException {
    return ask(ToMaster.newBuilder().setNewJobId(kind)).getNewJobId();
  }

  public Summary jobs() throws IOException {
    return ask(ToMaster.newBuilder().setListJobs(true)).getJobs();
  }

  /** Returns at once; the session ends when it has killed its jobs. */
  public void shutDown(String reason) throws IOException {
    ask(ToMaster.newBuilder().setShutDown(reason));
  }

  /** Returns when the kill is durable, with the empty string; or with why it is too late. */
  public String kill(KillJob request) throws IOException {
    return call(call -> call.kill(request));
  }

  /** Likewise for one attempt. */
  public String stop(StopAttempt request) throws IOException {
    return call(call -> call.stop(request));
  }

  /**
   * Returns when the job is durable.
   *
   * @param blobs the content of its files, by hash, of which only what the session lacks is sent
   */
  public void submit(JobSpec job, Map<String, Blobs.Source> blobs) throws IOException {
    ToMaster.Builder submission = ToMaster.newBuilder().setSubmit(job);
    call(
        call -> {
          Reply reply = call.ask(submission);
          for (; reply.getMissingBlobsCount() > 0; reply = call.ask(submission)) {
            for (String hash : reply.getMissingBlobsList()) {
              accepted(put(call, hash, blobs.get(hash)));
            }
          }
          return accepted(reply);
        });
  }

  /** A file that cannot be read is no reason to dial again. */
  private static Reply put(MasterCall call, String hash, Blobs.@Nullable Source source)
      throws IOException {
    if (source == null) {
      throw new RefusedException("the session lacks the blob " + hash);
    }
    InputStream content;
    try {
      content = source.open();
    } catch (IOException e) {
      throw new RefusedException("a file of the job cannot be read: " + e);
    }
    try (content) {
      return call.putBlob(hash, content);
    }
  }

  /**
   * Keeps the replica up to date until its job has ended, on a thread of its own.
   *
   * @param ending told why, if no more events will come although the job has not ended
   */
  public void watch(JobReplica replica, Consumer<IOException> ending) {
    Services.daemon(
            "watch-" + replica.jobId(),
            () -> {
              try {
                while (!replica.hasEnded()) {
                  call(
                      call -> {
                        call.follow(replica, true);
                        return replica;
                      });
                }
              } catch (IOException e) {
                ending.accept(e);
              }
            })
        .start();
  }

  /** A job's events after the position, up to its archiving. For one thread at a time. */
  public EventCursor events(String job, long after) {
    return new EventCursor() {
      private long seen = after;
      private boolean ended;
      private volatile @Nullable MasterCall line;
      private volatile boolean abandoned;

      @Override
      public @Nullable Event next() throws IOException {
        while (!ended) {
          MasterCall current = line;
          if (current == null) {

            current =
                onNewLine(
                    call -> {
                      call.askForEvents(job, seen, true);
                      return call;
                    },
                    true);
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
            hangUp(current);
            line = null;
            ended = abandoned || closed;
          }
        }
        return null;
      }

      @Override
      public void close() throws IOException {
        abandoned = true;
        MasterCall current = line;
        if (current != null) {
          hangUp(current);
        }
      }
    };
  }

  private Reply ask(ToMaster.Builder message) throws IOException {
    return call(call -> accepted(call.ask(message)));
  }

  private static Reply accepted(Reply reply) throws RefusedException {
    if (!reply.getRefusal().isEmpty()) {
      throw new RefusedException(reply.getRefusal());
    }
    return reply;
  }

  private <T> T call(Request<T> request) throws IOException {
    return onNewLine(request, false);
  }

  private void hangUp(MasterCall call) throws IOException {
    open.remove(call);
    call.close();
  }

  /** Dials until the request has been made. A line that is kept must be hung up by the caller. */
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
      if (waited.compareTo(PATIENCE) > 0) {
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
      Services.pause(isRemembered ? 0 : Math.min(MAX_PAUSE_MILLIS, 50 + waited.toMillis() / 20));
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

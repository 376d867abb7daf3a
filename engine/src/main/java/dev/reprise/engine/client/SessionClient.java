package dev.reprise.engine.client;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.Services;
import dev.reprise.engine.blob.Blobs;
import dev.reprise.events.EventCursor;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.KillJob;
import dev.reprise.proto.Reply;
import dev.reprise.proto.StopAttempt;
import dev.reprise.proto.Summary;
import dev.reprise.proto.ToMaster;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A client's dealings with a session, through any number of its masters. Safe for any thread. */
public final class SessionClient implements Closeable {
  private final SessionLines lines;

  public SessionClient(SessionAccess access) {
    lines = new SessionLines(access);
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
    return lines.call(call -> call.kill(request));
  }

  /** Likewise for one attempt. */
  public String stop(StopAttempt request) throws IOException {
    return lines.call(call -> call.stop(request));
  }

  /**
   * Returns when the job is durable.
   *
   * @param blobs the content of its files, by hash, of which only what the session lacks is sent
   */
  public void submit(JobSpec job, Map<String, Blobs.Source> blobs) throws IOException {
    ToMaster.Builder submission = ToMaster.newBuilder().setSubmit(job);
    lines.call(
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

  private static Reply put(MasterCall call, String hash, Blobs.@Nullable Source source)
      throws IOException {
    if (source == null) {
      throw new RefusedException("the session lacks the blob " + hash);
    }
    try (InputStream content = Blobs.openToSend(source)) {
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
                  lines.call(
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
    return new SessionCursor(lines, job, after);
  }

  private Reply ask(ToMaster.Builder message) throws IOException {
    return lines.call(call -> accepted(call.ask(message)));
  }

  private static Reply accepted(Reply reply) throws RefusedException {
    if (!reply.getRefusal().isEmpty()) {
      throw new RefusedException(reply.getRefusal());
    }
    return reply;
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }
}

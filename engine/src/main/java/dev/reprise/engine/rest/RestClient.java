package dev.reprise.engine.rest;

import static dev.reprise.engine.rest.RestCalls.check;
import static dev.reprise.engine.rest.RestCalls.read;
import static dev.reprise.engine.rest.RestCalls.send;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.Parser;
import com.google.protobuf.util.JsonFormat;
import dev.reprise.engine.RefusedException;
import dev.reprise.engine.blob.Blobs;
import dev.reprise.engine.client.SessionAccess;
import dev.reprise.engine.command.JobFiles;
import dev.reprise.proto.Event;
import dev.reprise.proto.api.AttemptPage;
import dev.reprise.proto.api.ExceptionPage;
import dev.reprise.proto.api.JobCounters;
import dev.reprise.proto.api.JobInfo;
import dev.reprise.proto.api.JobPage;
import dev.reprise.proto.api.Logs;
import dev.reprise.proto.api.Overview;
import dev.reprise.proto.api.StopRequest;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.HttpURLConnection;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A session's HTTP API, through any number of its masters. Each request is safe to repeat, and is
 * repeated while no master answers. A refusal is a {@link ProblemException}. For one thread.
 */
public final class RestClient {
  private static final String DATA = "data: ";

  public record Submission(JobInfo job, boolean isNew) {}

  private final RestCalls calls;

  /** The patience is how long it waits for a master. */
  public RestClient(SessionAccess access, Duration patience) {
    calls = new RestCalls(access, patience);
  }

  public Overview overview() throws IOException {
    return get("/overview", Overview.parser());
  }

  /** An empty state is any; likewise below. {@code after} is empty for the first page. */
  public JobPage jobs(String state, String after) throws IOException {
    return get("/jobs" + page(after) + "&state=" + encode(state), JobPage.parser());
  }

  public JobInfo job(String job) throws IOException {
    return get(pathOf(job), JobInfo.parser());
  }

  public AttemptPage attempts(String job, String state, String after) throws IOException {
    return get(
        pathOf(job) + "/attempts" + page(after) + "&state=" + encode(state), AttemptPage.parser());
  }

  public JobCounters counters(String job) throws IOException {
    return get(pathOf(job) + "/counters", JobCounters.parser());
  }

  public ExceptionPage exceptions(String job, String after) throws IOException {
    return get(pathOf(job) + "/exceptions" + page(after), ExceptionPage.parser());
  }

  /** The ends of an attempt's files, or of its worker's own. An empty file name is all of them. */
  public Logs logs(String job, String attempt, boolean ofWorker, String file, int bytes)
      throws IOException {
    String path = pathOf(job) + "/attempts/" + encode(attempt);
    return get(
        path + (ofWorker ? "/worker-logs" : "/logs") + "?file=" + encode(file) + "&bytes=" + bytes,
        Logs.parser());
  }

  /**
   * Returns when the job is durable. It must have an id, or a repeated request would be another
   * job.
   *
   * @param blobs the content of its files, by hash, of which only what the session lacks is sent
   */
  public Submission submit(byte[] jobJson, Map<String, Blobs.Source> blobs) throws IOException {
    if (jobJson.length > JobFiles.MAX_BYTES) {
      throw new RefusedException("a job.json may have " + JobFiles.MAX_BYTES + " bytes");
    }
    while (true) {
      try {
        return calls.make(
            "/jobs",
            call -> {
              send(call, "POST", Http.JSON, new ByteArrayInputStream(jobJson));
              JobInfo job = read(call, JobInfo.parser());
              return new Submission(job, call.getResponseCode() == HttpURLConnection.HTTP_CREATED);
            });
      } catch (ProblemException e) {
        if (e.problem().getMissingBlobsCount() == 0) {
          throw e;
        }
        for (String hash : e.problem().getMissingBlobsList()) {
          Blobs.Source content = blobs.get(hash);
          if (content == null) {
            throw e;
          }
          putBlob(hash, content);
        }
      }
    }
  }

  public void putBlob(String hash, Blobs.Source source) throws IOException {
    calls.make(
        "/blobs/" + encode(hash),
        call -> {
          try (InputStream content = Blobs.openToSend(source)) {
            send(call, "PUT", BlobRoutes.MEDIA_TYPE, content);
          }
          return check(call);
        });
  }

  /** Returns when the kill is durable. */
  public JobInfo kill(String job, String reason) throws IOException {
    return calls.make(
        pathOf(job) + "/kill",
        call -> {
          sendReason(call, reason);
          return read(call, JobInfo.parser());
        });
  }

  public void shutDown(String reason) throws IOException {
    calls.make(
        "/shutdown",
        call -> {
          sendReason(call, reason);
          return check(call);
        });
  }

  /** Hands over each of the job's events once, and returns after its last. */
  public void follow(String job, Consumer<Event> listener) throws IOException {
    long[] seen = {0};
    calls.make(
        pathOf(job) + "/events",
        call -> {
          call.setRequestProperty(Http.LAST_EVENT_ID, Long.toString(seen[0]));
          call.setReadTimeout((int) EventRoutes.BEAT.multipliedBy(3).toMillis());
          if (check(call) == HttpURLConnection.HTTP_NO_CONTENT) {
            return true;
          }
          try (BufferedReader lines =
              new BufferedReader(new InputStreamReader(call.getInputStream(), UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
              // Not for the opening id, which comes even where each stream then fails.
              if (line.startsWith(DATA) || line.startsWith(":")) {
                calls.heardFromMaster();
              }
              if (line.startsWith(DATA)) {
                Event.Builder event = Event.newBuilder();
                JsonFormat.parser()
                    .ignoringUnknownFields()
                    .merge(line.substring(DATA.length()), event);
                seen[0] = event.getPosition();
                listener.accept(event.build());
                if (event.hasJobArchived()) {
                  return true;
                }
              }
            }
          }
          throw new EOFException("the master ended the stream");
        });
  }

  private static String pathOf(String job) {
    return "/jobs/" + encode(job);
  }

  private static String page(String after) {
    return "?limit=" + Paging.MAX_LIMIT + "&after=" + encode(after);
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  /** The path is below that of the API, and may have a query. */
  public <T> T get(String path, Parser<T> parser) throws IOException {
    return calls.make(path, call -> read(call, parser));
  }

  private static void sendReason(HttpURLConnection call, String reason) throws IOException {
    String json =
        reason.isEmpty()
            ? ""
            : JsonFormat.printer().print(StopRequest.newBuilder().setReason(reason));
    send(call, "POST", Http.JSON, new ByteArrayInputStream(json.getBytes(UTF_8)));
  }
}

package dev.reprise.engine.rest;

import com.google.protobuf.Parser;
import dev.reprise.engine.MasterSearch;
import dev.reprise.engine.RefusedException;
import dev.reprise.engine.Services;
import dev.reprise.engine.client.SessionAccess;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Makes HTTP requests of a session's present master, and repeats each while none answers. */
final class RestCalls {
  /** A large job's first question takes as long as reading its history. */
  private static final Duration SILENCE = Duration.ofMinutes(5);

  private static final int CHUNK_BYTES = 64 << 10;

  /** One try of a request. */
  interface Exchange<T> {
    T make(HttpURLConnection call) throws IOException;
  }

  private final SessionAccess access;
  private final Duration patience;
  private Rendezvous.@Nullable Address master;
  private long lastHeard;

  RestCalls(SessionAccess access, Duration patience) {
    this.access = access;
    this.patience = patience;
  }

  /** Renews the patience of a request that lasts, as a stream does. */
  void heardFromMaster() {
    lastHeard = System.nanoTime();
  }

  static void send(HttpURLConnection call, String method, String type, InputStream body)
      throws IOException {
    call.setRequestMethod(method);
    call.setRequestProperty("Content-Type", type);
    call.setChunkedStreamingMode(CHUNK_BYTES);
    call.setDoOutput(true);
    try (OutputStream out = call.getOutputStream()) {
      body.transferTo(out);
    }
  }

  static <T> T read(HttpURLConnection call, Parser<T> parser) throws IOException {
    check(call);
    try (InputStream body = call.getInputStream()) {
      return parser.parseFrom(body);
    }
  }

  static int check(HttpURLConnection call) throws IOException {
    int status = call.getResponseCode();
    if (status == HttpURLConnection.HTTP_UNAVAILABLE) {
      throw new IOException(Http.problemOf(call).getReason());
    }
    if (status < 0) {
      throw new IOException("the answer is not HTTP");
    }
    if (status >= HttpURLConnection.HTTP_MULT_CHOICE) {
      throw new ProblemException(Http.problemOf(call));
    }
    return status;
  }

  <T> T make(String path, Exchange<T> exchange) throws IOException {
    heardFromMaster();
    while (true) {
      String cause = "none is known";
      try {
        Rendezvous.Address address = master == null ? access.find() : master;
        master = address;
        if (address != null) {
          return exchange.make(
              Http.open(
                  Http.urlOf(address) + Http.API + path,
                  Tokens.of(access.secret()),
                  address.certificate(),
                  SILENCE));
        }
      } catch (RefusedException e) {
        throw e;
      } catch (IOException e) {
        cause = e.toString();
      }
      master = null;
      Duration waited = Duration.ofNanos(System.nanoTime() - lastHeard);
      if (waited.compareTo(patience) >= 0) {
        throw new RefusedException(
            "no master of "
                + access.name()
                + " has answered for "
                + waited.toSeconds()
                + " s: "
                + cause);
      }
      Services.pause(MasterSearch.pauseMillisAfter(waited));
    }
  }
}

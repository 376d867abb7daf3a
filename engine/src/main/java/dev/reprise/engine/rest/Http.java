package dev.reprise.engine.rest;

import com.google.protobuf.ByteString;
import dev.reprise.engine.RefusedException;
import dev.reprise.engine.wire.Tls;
import dev.reprise.proto.api.Problem;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.security.cert.CertificateEncodingException;
import java.time.Duration;
import javax.net.ssl.HttpsURLConnection;
import org.jspecify.annotations.Nullable;

/** What the API's clients share. The JDK's plainest client, since they are short-lived. */
public final class Http {
  public static final String API = "/api/v1";

  static final String JSON = "application/json";
  static final String PROTOBUF = "application/x-protobuf";
  static final String EVENT_STREAM = "text/event-stream";
  static final String LAST_EVENT_ID = "Last-Event-ID";

  private static final int CONNECT_MILLIS = 3_000;
  private static final int MAX_PROBLEM_BYTES = 4 << 20;

  private Http() {}

  public static String urlOf(String host, int port, boolean tls) {
    boolean isBareIpv6 = host.contains(":") && !host.startsWith("[");
    return (tls ? "https://" : "http://") + (isBareIpv6 ? "[" + host + "]" : host) + ":" + port;
  }

  public static String urlOf(Rendezvous.Address master) {
    return urlOf(master.host(), master.webPort(), !master.certificate().isEmpty());
  }

  static URI parse(String url) throws RefusedException {
    try {
      URI uri = new URI(url.strip());
      if (uri.getHost() != null
          && uri.getPort() <= 0xffff
          && ("http".equalsIgnoreCase(uri.getScheme()) || isSecure(uri))) {
        return new URI(urlOf(uri.getHost(), portOf(uri), isSecure(uri)));
      }
    } catch (URISyntaxException e) {
      throw notAUrl(url);
    }
    throw notAUrl(url);
  }

  private static RefusedException notAUrl(String url) {
    return new RefusedException("'" + url + "' is not a master's URL, such as http://host:8081");
  }

  static boolean isSecure(URI url) {
    return "https".equalsIgnoreCase(url.getScheme());
  }

  static int portOf(URI url) {
    return url.getPort() >= 0 ? url.getPort() : isSecure(url) ? 443 : 80;
  }

  /** The token goes to the master alone: through no proxy, and after no redirect. */
  static HttpURLConnection open(
      String url, @Nullable String token, ByteString certificate, Duration silence)
      throws IOException {
    HttpURLConnection call =
        (HttpURLConnection) URI.create(url).toURL().openConnection(Proxy.NO_PROXY);
    if (!certificate.isEmpty() && call instanceof HttpsURLConnection secure) {
      pin(secure, certificate);
    }
    call.setInstanceFollowRedirects(false);
    call.setConnectTimeout(CONNECT_MILLIS);
    call.setReadTimeout((int) silence.toMillis());
    call.setRequestProperty("Accept", PROTOBUF);
    if (token != null) {
      call.setRequestProperty("Authorization", Tokens.SCHEME + token);
    }
    return call;
  }

  /** As on the line, the host's name does not matter to a certificate that is pinned. */
  public static void pin(HttpsURLConnection call, ByteString certificate) throws IOException {
    call.setSSLSocketFactory(Tls.socketsTrusting(certificate));
    call.setHostnameVerifier(
        (host, session) -> {
          try {
            return certificate.equals(
                ByteString.copyFrom(session.getPeerCertificates()[0].getEncoded()));
          } catch (IOException | CertificateEncodingException e) {
            return false;
          }
        });
  }

  /** What an answer that is no success says. */
  static Problem problemOf(HttpURLConnection call) throws IOException {
    int status = call.getResponseCode();
    try (InputStream body = call.getErrorStream()) {
      return body != null && PROTOBUF.equals(call.getContentType())
          ? Problem.parseFrom(body.readNBytes(MAX_PROBLEM_BYTES))
          : Problem.newBuilder().setStatus(status).setReason("HTTP status " + status).build();
    }
  }
}

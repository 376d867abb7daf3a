package dev.reprise.engine.rest;

import com.google.protobuf.ByteString;
import dev.reprise.engine.RefusedException;
import dev.reprise.engine.client.SessionAccess;
import dev.reprise.engine.worker.MasterLocator;
import dev.reprise.proto.AddressRecord;
import dev.reprise.proto.api.MasterInfo;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reaches a standalone session through the URLs of its masters. Safe for any thread. */
public final class UrlAccess implements SessionAccess {
  private static final Duration SILENCE = Duration.ofSeconds(5);

  private final String name;
  private final List<URI> urls = new ArrayList<>();
  private final @Nullable Path file;
  private final SessionKeys keys;
  private volatile int lastLeader;
  private volatile SessionKeys.@Nullable Key accepted;

  /** Takes one URL, or several joined by commas. */
  public UrlAccess(String urls) throws RefusedException {
    this(urls, null);
  }

  /** Without a file, takes the one that {@link SessionKeys#FILE_VARIABLE} names, if it is set. */
  public UrlAccess(String urls, @Nullable Path file) throws RefusedException {
    this(urls, file == null ? fileFromEnvironment() : file, SessionKeys.ofUser());
  }

  /** The keys are used if there is no file. */
  public UrlAccess(String urls, @Nullable Path file, SessionKeys keys) throws RefusedException {
    this.name = urls;
    this.file = file;
    this.keys = keys;
    for (String url : urls.split(",", -1)) {
      this.urls.add(Http.parse(url));
    }
  }

  public static boolean isUrl(String target) {
    return target.contains("://");
  }

  private static @Nullable Path fileFromEnvironment() {
    String name = System.getenv(SessionKeys.FILE_VARIABLE);
    return name == null || name.isEmpty() ? null : Path.of(name);
  }

  @Override
  public String name() {
    return name;
  }

  /**
   * Also refuses if no master answers and none ever has, since that is more often a wrong URL than
   * an outage.
   */
  @Override
  public Rendezvous.@Nullable Address find() throws IOException {
    MasterInfo hearsay = MasterInfo.getDefaultInstance();
    List<String> failures = new ArrayList<>();
    int first = lastLeader;
    for (int step = 0; step < urls.size(); step++) {
      int index = (first + step) % urls.size();
      try {
        MasterInfo info = ask(urls.get(index));
        if (info.getLeading()) {
          lastLeader = index;
          return addressIn(info);
        }
        hearsay = info.getEpoch() > hearsay.getEpoch() ? info : hearsay;
      } catch (RefusedException e) {
        failures.add(String.valueOf(e.getMessage()));
      } catch (IOException e) {
        failures.add(silenceAt(urls.get(index), e));
      }
    }
    if (accepted == null) {
      throw new RefusedException(String.join("; ", failures));
    }
    return hearsay.hasLeader() ? addressIn(hearsay) : null;
  }

  /**
   * What each master alone says of the leader, for those who cannot wait for one that is frozen.
   */
  public List<MasterLocator> byMaster() {
    return urls.stream().<MasterLocator>map(url -> () -> leaderKnownTo(url)).toList();
  }

  private Rendezvous.@Nullable Address leaderKnownTo(URI url) throws IOException {
    try {
      MasterInfo info = ask(url);
      return info.hasLeader() ? addressIn(info) : null;
    } catch (RefusedException e) {
      throw e;
    } catch (IOException e) {
      throw new IOException(silenceAt(url, e), e);
    }
  }

  private static String silenceAt(URI url, IOException cause) {
    return "no master answers at " + url + " (" + cause + ")";
  }

  private MasterInfo ask(URI url) throws IOException {
    SessionKeys.Key key = keyFor(url);
    if (key != null && !key.certificate().isEmpty() && !Http.isSecure(url)) {
      throw new RefusedException("the master at " + url + " uses TLS, so its URL begins https");
    }
    if (key == null && Http.isSecure(url)) {
      throw noKey(url);
    }
    HttpURLConnection call =
        key == null
            ? Http.open(url + Http.API + "/master", null, ByteString.EMPTY, SILENCE)
            : Http.open(
                url + Http.API + "/master",
                Tokens.of(key.secret().toByteArray()),
                key.certificate(),
                SILENCE);
    try {
      int status = call.getResponseCode();
      if (!Http.PROTOBUF.equals(call.getContentType())) {
        throw new RefusedException(url + " is not a Reprise master: it answers HTTP " + status);
      }
      if (key == null) {
        throw noKey(url);
      }
      if (status != HttpURLConnection.HTTP_OK) {
        throw new RefusedException(url + " refuses: " + Http.problemOf(call).getReason());
      }
      try (InputStream body = call.getInputStream()) {
        MasterInfo info = MasterInfo.parseFrom(body);
        accepted = key;
        return info;
      }
    } finally {
      call.disconnect();
    }
  }

  /** The masters of one session share a secret, so one's file serves for the others. */
  private SessionKeys.@Nullable Key keyFor(URI url) throws IOException {
    SessionKeys.Key key = file == null ? keys.find(url) : SessionKeys.read(file);
    for (int index = 0; key == null && index < urls.size(); index++) {
      key = keys.find(urls.get(index));
    }
    return key == null ? accepted : key;
  }

  private RefusedException noKey(URI url) {
    return new RefusedException(
        "there is no key to "
            + url
            + ": copy its file from ~/.reprise/sessions on the master's machine to "
            + keys.fileOf(url)
            + ", or name the copy in "
            + SessionKeys.FILE_VARIABLE);
  }

  private static Rendezvous.Address addressIn(MasterInfo info) {
    AddressRecord leader = info.getLeader();
    return new Rendezvous.Address(
        info.getEpoch(),
        leader.getHost(),
        leader.getPort(),
        leader.getWebPort(),
        leader.getCertificate());
  }

  @Override
  public byte[] secret() throws IOException {
    SessionKeys.Key key = accepted;
    key = key == null ? keyFor(urls.get(0)) : key;
    if (key == null) {
      throw noKey(urls.get(0));
    }
    return key.secret().toByteArray();
  }
}

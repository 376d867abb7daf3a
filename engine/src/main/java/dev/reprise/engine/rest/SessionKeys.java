package dev.reprise.engine.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.reprise.engine.RefusedException;
import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The owner-only files in which standalone masters leave what lets their owner in, by URL. */
public record SessionKeys(Path folder) {
  /** Names a file that has been copied from the master's machine. */
  public static final String FILE_VARIABLE = "REPRISE_SESSION_FILE";

  private static final int MAX_FILE_BYTES = 64 << 10;

  /** The certificate is empty unless the master uses TLS. */
  public record Key(ByteString secret, ByteString certificate) {}

  /** Those under {@code ~/.reprise/sessions}. */
  public static SessionKeys ofUser() {
    return new SessionKeys(Path.of(System.getProperty("user.home"), ".reprise", "sessions"));
  }

  /** Replaces what an earlier master left for the URL, and says where the file is. */
  public Path save(String url, byte[] secret, ByteString certificate) throws IOException {
    Path file = fileOf(Http.parse(url));
    String text =
        "secret="
            + HexFormat.of().formatHex(secret)
            + "\ncertificate="
            + Base64.getEncoder().encodeToString(certificate.toByteArray())
            + "\n";
    LocalFolder files = new LocalFolder(folder);
    files.make();
    files.publish(file.getFileName().toString(), out -> out.append(text.getBytes(UTF_8)));
    return file;
  }

  public void remove(String url) throws IOException {
    Files.deleteIfExists(fileOf(Http.parse(url)));
  }

  Path fileOf(URI url) {
    return folder.resolve(url.getHost().toLowerCase(Locale.ROOT) + "_" + Http.portOf(url));
  }

  /** A master on this machine is found under any of the machine's names. */
  @Nullable Key find(URI url) throws IOException {
    if (Files.exists(fileOf(url))) {
      return read(fileOf(url));
    }
    String suffix = "_" + Http.portOf(url);
    if (Files.isDirectory(folder) && isThisMachine(url.getHost())) {
      for (String name : new LocalFolder(folder).list()) {
        if (name.endsWith(suffix)
            && isThisMachine(name.substring(0, name.length() - suffix.length()))) {
          return read(folder.resolve(name));
        }
      }
    }
    return null;
  }

  private static boolean isThisMachine(String host) throws IOException {
    try {
      InetAddress address = InetAddress.getByName(host);
      return address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
    } catch (UnknownHostException e) {
      return false;
    }
  }

  static Key read(Path file) throws RefusedException {
    try (InputStream in = Files.newInputStream(file)) {
      String text = new String(in.readNBytes(MAX_FILE_BYTES), UTF_8).replace("\uFEFF", "");
      Properties written = new Properties();
      written.load(new StringReader(text));
      Properties entries = new Properties();
      for (String name : written.stringPropertyNames()) {
        entries.setProperty(name.toLowerCase(Locale.ROOT), written.getProperty(name, "").strip());
      }
      byte[] secret = HexFormat.of().parseHex(entries.getProperty("secret", ""));
      if (secret.length == 0) {
        throw new IllegalArgumentException("it has no secret");
      }
      return new Key(
          ByteString.copyFrom(secret),
          ByteString.copyFrom(Base64.getDecoder().decode(entries.getProperty("certificate", ""))));
    } catch (IllegalArgumentException e) {
      throw new RefusedException(file + " is not a session file: " + e.getMessage());
    } catch (IOException e) {
      throw new RefusedException("the session file cannot be read: " + e);
    }
  }
}

package dev.reprise.recovery;

import com.google.protobuf.ByteString;
import dev.reprise.proto.AddressRecord;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The files beside a journal through which workers and clients find its master and are let in. */
public final class Rendezvous {
  /**
   * Where the master of an epoch listens.
   *
   * @param webPort of its HTTP server; zero for none
   * @param certificate empty unless its ports use TLS
   */
  public record Address(long epoch, String host, int port, int webPort, ByteString certificate) {
    public Address(long epoch, String host, int port) {
      this(epoch, host, port, 0, ByteString.EMPTY);
    }
  }

  private static final String SECRET = "secret";
  private static final int SECRET_BYTES = 32;
  private static final long WRITER_PATIENCE_NANOS = 5_000_000_000L;

  private Rendezvous() {}

  /** The journal's secret, made on first use. It stays out of events, which people pass around. */
  public static byte[] ensureSecret(Folder folder) throws IOException {
    if (folder.exists(SECRET)) {
      return readSecret(folder);
    }
    byte[] secret = newSecret();
    storeSecret(folder, secret);
    return secret;
  }

  /** Likewise, for masters that may start at the same moment: the first to create it writes it. */
  public static byte[] agreeOnSecret(Folder folder) throws IOException {
    byte[] secret = newSecret();
    try (Folder.Appender file = folder.create(SECRET)) {
      file.append(secret);
      file.sync();
      return secret;
    } catch (FileAlreadyExistsException e) {
      return awaitSecret(folder);
    }
  }

  private static byte[] awaitSecret(Folder folder) throws IOException {
    for (long start = System.nanoTime(); ; LockSupport.parkNanos(10_000_000)) {
      try {
        return readSecret(folder);
      } catch (HistoryException e) {
        if (System.nanoTime() - start > WRITER_PATIENCE_NANOS) {
          throw e;
        }
      }
    }
  }

  private static byte[] newSecret() {
    byte[] secret = new byte[SECRET_BYTES];
    new SecureRandom().nextBytes(secret);
    return secret;
  }

  public static void storeSecret(Folder folder, byte[] secret) throws IOException {
    folder.publish(SECRET, file -> file.append(secret));
  }

  public static byte[] readSecret(Folder folder) throws IOException {
    try (InputStream in = folder.read(SECRET)) {
      byte[] secret = in.readNBytes(SECRET_BYTES + 1);
      if (secret.length != SECRET_BYTES) {
        throw new HistoryException(
            folder.locate(SECRET), 0, "a secret has " + SECRET_BYTES + " bytes");
      }
      return secret;
    }
  }

  public static void announce(Folder folder, Address address) throws IOException {
    byte[] record =
        AddressRecord.newBuilder()
            .setHost(address.host())
            .setPort(address.port())
            .setWebPort(address.webPort())
            .setCertificate(address.certificate())
            .build()
            .toByteArray();
    folder.publish(Listing.address(address.epoch()), file -> file.append(record));
  }

  /**
   * The address with the highest epoch, if any master has announced one.
   *
   * @throws NoSuchFileException if the journal is gone
   */
  public static @Nullable Address find(Folder folder) throws IOException {
    return Listing.read(folder, listing -> Optional.ofNullable(newestIn(folder, listing)))
        .orElse(null);
  }

  private static @Nullable Address newestIn(Folder folder, Listing listing) throws IOException {
    Map.Entry<Long, String> newest = listing.addresses.lastEntry();
    if (newest == null) {
      return null;
    }
    try (InputStream in = folder.read(newest.getValue())) {
      AddressRecord record = AddressRecord.parseFrom(in);
      return new Address(
          newest.getKey(),
          record.getHost(),
          record.getPort(),
          record.getWebPort(),
          record.getCertificate());
    }
  }
}

package dev.reprise.engine.standalone;

import dev.reprise.engine.Services;
import dev.reprise.engine.rest.UrlAccess;
import dev.reprise.engine.worker.MasterLocator;
import dev.reprise.recovery.Folder;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.security.MessageDigest;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the master for a whole node, and leaves its address where the workers look. Each URL is
 * asked on a thread of its own, so that a frozen master does not hide its successor.
 */
final class MasterLookout implements MasterLocator {
  private static final Logger LOG = LoggerFactory.getLogger(MasterLookout.class);

  private final UrlAccess session;
  private final byte[] secret;
  private final Folder rendezvous;
  private final List<MasterLocator> masters;
  private final Executor threads;
  private final Set<MasterLocator> asked = ConcurrentHashMap.newKeySet();
  private volatile Rendezvous.@Nullable Address newest;
  private volatile boolean isAnotherSession;
  private volatile String lastFailure = "";

  MasterLookout(UrlAccess session, byte[] secret, Folder rendezvous) {
    this.session = session;
    this.secret = secret;
    this.rendezvous = rendezvous;
    masters = session.byMaster();
    // Never stopped, since that would wait for a frozen master.
    threads = new Services().threads("search", masters.size());
  }

  /** Returns at once, with what earlier questions have found. */
  @Override
  public Rendezvous.@Nullable Address find() throws NoSuchFileException {
    if (isAnotherSession) {
      throw new NoSuchFileException(session.name());
    }
    for (MasterLocator master : masters) {
      if (asked.add(master)) {
        threads.execute(() -> ask(master));
      }
    }
    return newest;
  }

  @Override
  public boolean isCheap() {
    return true;
  }

  /** Empty if there has been none. */
  String lastFailure() {
    return lastFailure;
  }

  private void ask(MasterLocator master) {
    try {
      Rendezvous.Address address = master.find();
      if (!MessageDigest.isEqual(secret, session.secret())) {
        isAnotherSession = true;
      } else if (address != null) {
        note(address);
      }
    } catch (IOException | RuntimeException e) {
      LOG.debug("No master yet", e);
      lastFailure = String.valueOf(e.getMessage());
    } finally {
      asked.remove(master);
    }
  }

  synchronized void note(Rendezvous.Address address) throws IOException {
    Rendezvous.Address known = newest;
    if (known == null || address.epoch() > known.epoch()) {
      Rendezvous.announce(rendezvous, address);
      newest = address;
    }
  }
}

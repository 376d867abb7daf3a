package dev.reprise.engine.blob;

import dev.reprise.engine.RefusedException;
import dev.reprise.recovery.Folder;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A session's blobs. One that no job holds is kept for a while, for the next job that names it. */
public final class BlobStore {
  private static final class Use {
    int holders;
    long last = System.nanoTime();
  }

  private final Folder folder;
  private final Map<String, Use> blobs = new HashMap<>();

  /** The caller must lead the session, and hold the blobs of its jobs before the first sweep. */
  public BlobStore(Folder folder) throws IOException {
    this.folder = folder;
    folder.make();
    // An earlier master's drafts are swept like any unused blob.
    folder.list().forEach(name -> blobs.put(name, new Use()));
  }

  /** Keeps all of the blobs until they are released, or none of them. */
  public synchronized void hold(Collection<String> hashes) throws RefusedException {
    List<String> missing = new ArrayList<>();
    for (String hash : hashes) {
      Blobs.checkHash(hash);
      Use use = blobs.get(hash);
      if (use == null) {
        missing.add(hash);
      } else {
        use.last = System.nanoTime();
      }
    }
    if (!missing.isEmpty()) {
      throw new MissingBlobsException(missing);
    }
    holdPresent(hashes);
  }

  public synchronized void holdPresent(Collection<String> hashes) {
    count(hashes, 1);
  }

  public synchronized void release(Collection<String> hashes) {
    count(hashes, -1);
  }

  private void count(Collection<String> hashes, int change) {
    for (String hash : hashes) {
      Use use = blobs.get(hash);
      if (use != null) {
        use.holders = Math.max(0, use.holders + change);
        use.last = System.nanoTime();
      }
    }
  }

  public synchronized boolean has(String hash) {
    return Blobs.isHash(hash) && blobs.containsKey(hash);
  }

  /** Says whether it has the blob, and if so keeps it for a while. */
  public synchronized boolean touch(String hash) {
    count(List.of(hash), 0);
    return has(hash);
  }

  public InputStream open(String hash) throws IOException {
    if (!has(hash)) {
      throw new MissingBlobsException(List.of(hash));
    }
    return folder.read(hash);
  }

  /** Those that no job has held for that long. */
  public synchronized List<String> unusedFor(Duration time) {
    return blobs.keySet().stream().filter(name -> isUnusedFor(name, time)).toList();
  }

  /** Does nothing if the blob has been used since. */
  public synchronized void deleteIfUnusedFor(String name, Duration time) throws IOException {
    if (isUnusedFor(name, time)) {
      blobs.remove(name);
      folder.delete(name);
    }
  }

  private boolean isUnusedFor(String name, Duration time) {
    Use use = blobs.get(name);
    return use != null && use.holders == 0 && System.nanoTime() - use.last >= time.toNanos();
  }

  public Upload begin(String hash) throws IOException {
    Blobs.checkHash(hash);
    return new Upload(hash);
  }

  /**
   * A blob on its way in. Closing it before {@link #finish} leaves nothing. For one thread at a
   * time.
   */
  public final class Upload implements Closeable {
    private final String hash;
    private final String draft = "." + UUID.randomUUID();
    private final Folder.Appender file;
    private final MessageDigest digest = Blobs.newDigest();
    private long size;
    private boolean stored;

    private Upload(String hash) throws IOException {
      this.hash = hash;
      this.file = folder.create(draft);
    }

    public void append(byte[] bytes) throws IOException {
      size += bytes.length;
      if (size > Blobs.MAX_BYTES) {
        throw new RefusedException("a blob may have " + Blobs.MAX_BYTES + " bytes");
      }
      digest.update(bytes);
      file.append(bytes);
    }

    /** Returns when the blob would survive a power cut. */
    public void finish() throws IOException {
      Blobs.verify(hash, digest);
      file.sync();
      file.close();
      synchronized (BlobStore.this) {
        // The first copy stays, since a worker may be reading it.
        if (!blobs.containsKey(hash)) {
          folder.rename(draft, hash);
          stored = true;
        }
        blobs.computeIfAbsent(hash, added -> new Use()).last = System.nanoTime();
      }
    }

    @Override
    public void close() throws IOException {
      if (!stored) {
        try {
          file.close();
        } finally {
          folder.delete(draft);
        }
      }
    }
  }
}

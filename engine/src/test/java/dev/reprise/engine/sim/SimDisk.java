package dev.reprise.engine.sim;

import dev.reprise.recovery.Folder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The journal's folder, in memory, as either HDFS or a local disk behaves. */
final class SimDisk {
  /** What happens to a process around each of its calls. */
  interface User {
    /** May stop the process for a while, or for good. */
    void pause();

    /** Whether this write is to land only in part. If so, {@link #afterTornWrite} follows. */
    boolean tearsWrite();

    void afterTornWrite() throws IOException;
  }

  static final User UNDISTURBED =
      new User() {
        @Override
        public void pause() {}

        @Override
        public boolean tearsWrite() {
          return false;
        }

        @Override
        public void afterTornWrite() {}
      };

  private static final class Stored {
    byte[] bytes = new byte[256];
    int length;
    int synced;
    boolean fenced;
    final List<Integer> writeEnds = new ArrayList<>();

    void append(byte[] more, int count) {
      if (length + count > bytes.length) {
        bytes = Arrays.copyOf(bytes, 2 * (length + count));
      }
      System.arraycopy(more, 0, bytes, length, count);
      length += count;
    }
  }

  private final Timeline time;
  private final boolean likeHdfs;
  private final Map<String, Stored> files = new TreeMap<>();
  private final Map<String, Stored> droppedSegments = new TreeMap<>();
  private int lateClaims;

  SimDisk(Timeline time, boolean likeHdfs) {
    this.time = time;
    this.likeHdfs = likeHdfs;
  }

  /** Of what was not synced, any part may be gone, or read as zeros. */
  void cutPower() {
    for (Stored file : files.values()) {
      List<Integer> unsynced = file.writeEnds.stream().filter(end -> end >= file.synced).toList();
      if (!unsynced.isEmpty() && time.oneIn(3)) {
        Arrays.fill(file.bytes, time.pick(unsynced), file.length, (byte) 0);
      } else {
        file.length = time.between(file.synced, file.length);
      }
      file.synced = file.length;
      file.writeEnds.clear();
    }
  }

  /** For those who only look. */
  Folder undisturbed() {
    return as(UNDISTURBED);
  }

  /** The segments as they would be if none had been dropped. */
  Folder untrimmed() {
    SimDisk whole = new SimDisk(time, likeHdfs);
    whole.files.putAll(files);
    whole.files.putAll(droppedSegments);
    whole.files.keySet().removeIf(name -> !name.endsWith(".segment"));
    return whole.undisturbed();
  }

  int droppedSegments() {
    return droppedSegments.size();
  }

  /** How often a master has created a segment that had been dropped. */
  int lateClaims() {
    return lateClaims;
  }

  Folder as(User user) {
    return new View(user);
  }

  private final class View implements Folder {
    private final User user;

    View(User user) {
      this.user = user;
    }

    @Override
    public String locate(String name) {
      return "sim/" + name;
    }

    @Override
    public void make() {}

    @Override
    public List<String> list() {
      user.pause();
      return List.copyOf(files.keySet());
    }

    @Override
    public boolean exists(String name) {
      user.pause();
      return files.containsKey(name);
    }

    @Override
    public InputStream read(String name) throws IOException {
      user.pause();
      Stored file = find(name);
      return new ByteArrayInputStream(Arrays.copyOf(file.bytes, file.length));
    }

    @Override
    public Appender create(String name) throws IOException {
      user.pause();
      Stored file = new Stored();
      if (files.putIfAbsent(name, file) != null) {
        throw new FileAlreadyExistsException(name);
      }
      lateClaims += droppedSegments.containsKey(name) ? 1 : 0;
      return new Writer(file, user);
    }

    @Override
    public void rename(String from, String to) throws IOException {
      user.pause();
      files.put(to, find(from));
      files.remove(from);
    }

    @Override
    public void delete(String name) {
      user.pause();
      Stored file = files.remove(name);
      if (file != null && name.endsWith(".segment")) {
        droppedSegments.putIfAbsent(name, file);
      }
    }

    @Override
    public boolean canFence() {
      return likeHdfs;
    }

    @Override
    public void fence(String name) throws IOException {
      user.pause();
      if (likeHdfs) {
        Stored file = find(name);
        file.fenced = true;
        file.synced = file.length;
      }
    }

    @Override
    public void force(String name) throws IOException {
      user.pause();
      find(name).synced = find(name).length;
    }

    private Stored find(String name) throws NoSuchFileException {
      Stored file = files.get(name);
      if (file == null) {
        throw new NoSuchFileException(name);
      }
      return file;
    }
  }

  private final class Writer implements Folder.Appender {
    private final Stored file;
    private final User user;

    Writer(Stored file, User user) {
      this.file = file;
      this.user = user;
    }

    @Override
    public void append(byte[] bytes) throws IOException {
      checkNotFenced();
      if (user.tearsWrite()) {
        file.append(bytes, time.oneIn(3) ? bytes.length : time.between(0, bytes.length));
        user.afterTornWrite();
      }
      file.append(bytes, bytes.length);
      file.writeEnds.add(file.length);
      user.pause();
    }

    @Override
    public void sync() throws IOException {
      checkNotFenced();
      if (user.tearsWrite()) {
        user.afterTornWrite();
      }
      file.synced = file.length;
    }

    @Override
    public void close() throws IOException {
      checkNotFenced();
    }

    private void checkNotFenced() throws IOException {
      user.pause();
      if (file.fenced) {
        throw new IOException("the lease has been recovered");
      }
    }
  }
}

package dev.reprise.recovery;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** The little that a journal needs of a file system. */
public interface Folder {
  /** A file being written. */
  interface Appender extends Closeable {
    /** Returns when the bytes would survive this process. */
    void append(byte[] bytes) throws IOException;

    /** Returns when all that was appended would survive a power cut. */
    void sync() throws IOException;
  }

  /** Writes the content of a file. */
  interface Content {
    void writeTo(Appender file) throws IOException;
  }

  /** The full name of a file in this folder, for people. */
  String locate(String name);

  /** Creates the folder and its parents, for their owner alone, unless they exist. */
  void make() throws IOException;

  /**
   * The names of its files.
   *
   * @throws NoSuchFileException if the folder is gone
   */
  List<String> list() throws IOException;

  boolean exists(String name) throws IOException;

  InputStream read(String name) throws IOException;

  /**
   * Creates a file, but never the folder.
   *
   * @throws FileAlreadyExistsException if it exists
   */
  Appender create(String name) throws IOException;

  /** Replaces any file of the new name. */
  void rename(String from, String to) throws IOException;

  void delete(String name) throws IOException;

  /** Whether {@link #fence} works. If not, writers must look for a successor themselves. */
  boolean canFence();

  /** Returns when nobody can append to the file any more. */
  void fence(String name) throws IOException;

  /** Makes what another process appended to the file survive a power cut. */
  void force(String name) throws IOException;

  /** Writes a file so that readers see all of it or nothing. Each name must have one writer. */
  default void publish(String name, Content content) throws IOException {
    String draft = "." + name + ".part";
    delete(draft);
    publish(name, draft, content);
  }

  /** Likewise, through a draft that does not exist and that nobody else uses. */
  default void publish(String name, String draft, Content content) throws IOException {
    try (Appender file = create(draft)) {
      content.writeTo(file);
      file.sync();
    } catch (IOException e) {
      delete(draft);
      throw e;
    }
    rename(draft, name);
  }
}

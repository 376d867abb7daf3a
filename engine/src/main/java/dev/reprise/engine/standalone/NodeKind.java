package dev.reprise.engine.standalone;

import dev.reprise.decide.Backlog;
import dev.reprise.engine.JobFolder;
import dev.reprise.engine.local.LocalWorkers;
import dev.reprise.engine.wire.Tls;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What a node does for its kind of job: it prepares workers, and serves the data that they leave.
 */
public interface NodeKind extends AutoCloseable {
  /**
   * Where the data lies, and how it is served.
   *
   * @param port zero for any
   * @param secret the same on all nodes of a session, and of no use on a master's ports
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Store(Path folder, String bindHost, int port, @Nullable Tls tls, byte[] secret) {}

  /** Starts to serve. */
  interface Opener {
    /** Throws a {@link java.net.BindException} if the port is taken. */
    NodeKind open(Store store) throws IOException;
  }

  int port();

  /**
   * Fills a new worker's working directory, and describes its JVM. Called on several threads.
   *
   * @param demand its job has only an id, kind, payload and files, and is empty for a session's
   *     minimum
   */
  LocalWorkers.Jvm prepare(Backlog.Demand demand, JobFolder folder, Path home) throws IOException;

  /** Removes the data of a job that has ended. Workers may be doing the same. */
  void remove(String job) throws IOException;

  @Override
  void close();
}

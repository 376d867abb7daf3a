package dev.reprise.engine.embedded;

import dev.reprise.proto.Event;
import dev.reprise.proto.KillJob;
import dev.reprise.proto.Summary;
import java.io.IOException;
import java.net.URI;
import reactor.core.publisher.Flux;

/** A session, as the public API uses it. */
public interface Backend extends AutoCloseable {
  /** Whether its workers lack this JVM's classes. */
  boolean needsClasses();

  void submit(Submission job) throws IOException;

  /** Ends with the job's archiving or, without an error, when the backend is closed. */
  Flux<Event> events(String job, long after);

  /** Why it is too late, or the empty string. */
  String kill(KillJob request) throws IOException;

  Summary jobs() throws IOException;

  URI page() throws IOException;

  @Override
  void close();
}

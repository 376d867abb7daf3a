package dev.reprise.engine.client;

import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** How a session's owner finds its master and is let in. */
public interface SessionAccess {
  /** For people: its application id, or its URL. */
  String name();

  /**
   * The latest address, or null while no master is known.
   *
   * @throws RefusedException if the session has ended or never was, with the reason
   */
  Rendezvous.@Nullable Address find() throws IOException;

  byte[] secret() throws IOException;
}

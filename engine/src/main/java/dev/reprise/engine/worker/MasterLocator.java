package dev.reprise.engine.worker;

import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** How a worker or a client finds the present master. */
public interface MasterLocator {
  /**
   * The latest address, or null if there is none yet.
   *
   * @throws NoSuchFileException if there will never be a master again
   */
  Rendezvous.@Nullable Address find() throws IOException;

  /** Whether it may be asked ten times a second, for as long as the master is silent. */
  default boolean isCheap() {
    return false;
  }
}

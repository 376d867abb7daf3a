package dev.reprise.decide;

import dev.reprise.proto.PoolSpec;

/**
 * The bounds within which a session's jobs share workers.
 *
 * @param warmPool what is launched to keep the minimum
 * @param room how many workers the provider could have just now, with those that it has
 */
public record Sharing(PoolSpec warmPool, int minimum, int maximum, int room) {
  int capacity() {
    return Math.min(maximum, Math.max(1, room));
  }
}

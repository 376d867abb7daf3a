/** How soon a standby schedules after its leader is killed. */
@NullMarked
package dev.reprise.bench.failover;

import org.jspecify.annotations.NullMarked;

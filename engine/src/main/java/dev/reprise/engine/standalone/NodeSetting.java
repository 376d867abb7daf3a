package dev.reprise.engine.standalone;

import dev.reprise.engine.wire.Tls;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a node behaves.
 *
 * @param host the name under which other nodes reach it
 * @param bindHost the address that it listens on
 * @param port zero for the one that it had before, or else any
 * @param slots how many workers it runs at a time
 * @param patience how long it goes on without a master
 * @param logBytes how much the logs of what has ended may take
 */
public record NodeSetting(
    String host,
    String bindHost,
    int port,
    @Nullable Tls tls,
    int slots,
    Duration patience,
    long logBytes) {}

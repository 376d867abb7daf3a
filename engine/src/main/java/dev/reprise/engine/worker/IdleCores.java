package dev.reprise.engine.worker;

import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalDouble;
import java.util.concurrent.TimeUnit;

/** How much of its machine a worker sees unused, by Linux's account. */
final class IdleCores {
  private static final Path STAT = Path.of("/proc/stat");

  /** Linux counts in steps of 10 ms. */
  private static final long LEAST_SPAN_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private static final long NANOS_PER_TICK = TimeUnit.MILLISECONDS.toNanos(10);

  private long lastNanos = System.nanoTime();
  private long lastTicks = idleTicks();

  /** The mean since the last answer. Empty if that was too short a time ago, or without Linux. */
  OptionalDouble sample() {
    long now = System.nanoTime();
    if (lastTicks < 0 || now - lastNanos < LEAST_SPAN_NANOS) {
      return OptionalDouble.empty();
    }
    long ticks = idleTicks();
    double cores = (double) (ticks - lastTicks) * NANOS_PER_TICK / (now - lastNanos);
    lastNanos = now;
    lastTicks = ticks;
    return ticks < 0 ? OptionalDouble.empty() : OptionalDouble.of(cores);
  }

  /** With those spent waiting for a disk. Negative if unknown. */
  private static long idleTicks() {
    try (BufferedReader stat = Files.newBufferedReader(STAT)) {
      String[] fields = requireNonNull(stat.readLine()).split(" +", -1);
      return Long.parseLong(fields[4]) + Long.parseLong(fields[5]);
    } catch (IOException e) {
      return -1;
    }
  }
}

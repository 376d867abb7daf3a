package dev.reprise.bench.report;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.Locale;

/** The hardware and the Java that a figure was measured on. */
public final class Machine {
  private static final double GIBIBYTE = 1 << 30;

  private Machine() {}

  public static String describe() {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    return String.format(
        Locale.ROOT,
        "%d cores, %.1f GiB, %s %s, Java %s",
        system.getAvailableProcessors(),
        system.getTotalMemorySize() / GIBIBYTE,
        system.getName(),
        system.getArch(),
        System.getProperty("java.version"));
  }
}

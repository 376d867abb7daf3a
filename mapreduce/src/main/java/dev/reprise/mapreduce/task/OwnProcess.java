package dev.reprise.mapreduce.task;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.hadoop.yarn.util.ResourceCalculatorProcessTree;
import org.jspecify.annotations.Nullable;

/**
 * The figures for a task's CPU and memory counters. Hadoop's class reads every process on the
 * machine for them, three times for each task; this reads one.
 */
public final class OwnProcess extends ResourceCalculatorProcessTree {
  private static final Path STAT = Path.of("/proc/self/stat");
  private static final Path STATUS = Path.of("/proc/self/status");
  private static final int MILLIS_PER_TICK = 10;

  private volatile long cpuMillis = UNAVAILABLE;
  private volatile long resident = UNAVAILABLE;
  private volatile long virtual = UNAVAILABLE;

  public OwnProcess(@Nullable String pid) {
    super(pid);
  }

  @Override
  public void updateProcessTree() {
    try {
      String stat = Files.readString(STAT);
      String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
      // User and system time, of the process and of the children that it has waited for.
      cpuMillis = Arrays.stream(fields, 11, 15).mapToLong(Long::parseLong).sum() * MILLIS_PER_TICK;
      String status = Files.readString(STATUS);
      resident = bytes(status, "VmRSS:");
      virtual = bytes(status, "VmSize:");
    } catch (IOException e) {
      // Without /proc, Hadoop has no such counters either.
      cpuMillis = UNAVAILABLE;
    }
  }

  private static long bytes(String status, String label) {
    int start = status.indexOf(label);
    return start < 0
        ? UNAVAILABLE
        : Long.parseLong(
                status.substring(start + label.length(), status.indexOf("kB", start)).strip())
            << 10;
  }

  @Override
  public long getCumulativeCpuTime() {
    return cpuMillis;
  }

  @Override
  public long getRssMemorySize(int olderThanAge) {
    return resident;
  }

  @Override
  public long getVirtualMemorySize(int olderThanAge) {
    return virtual;
  }

  @Override
  public String getProcessTreeDump() {
    return "process " + ProcessHandle.current().pid();
  }

  @Override
  public boolean checkPidPgrpidForMatch() {
    return true;
  }
}

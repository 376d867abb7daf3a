package dev.reprise.mapreduce.task;

import dev.reprise.mapreduce.sort.SortMemory;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Notices when what earlier attempts left in memory would crowd the next one. */
final class Memory {
  private static final long MAX_METASPACE_GROWTH = 64 << 20;

  /** About what a worker holds with no attempt. */
  private static final long OWN_HEAP = 32 << 20;

  private final List<MemoryPoolMXBean> pools = ManagementFactory.getMemoryPoolMXBeans();
  private long firstMetaspace;

  @Nullable String findWear() {
    long metaspace = used(pool -> pool.getName().equals("Metaspace"));
    firstMetaspace = firstMetaspace == 0 ? metaspace : firstMetaspace;
    if (metaspace - firstMetaspace > MAX_METASPACE_GROWTH) {
      return "earlier attempts' classes fill its metaspace";
    }
    if (isHeapCrowded()) {
      System.gc();
      if (isHeapCrowded()) {
        return "earlier attempts' objects fill its heap";
      }
    }
    return null;
  }

  /** Only the old generation takes a threshold. Short attempts never fill it, and pay nothing. */
  private boolean isHeapCrowded() {
    long old = used(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported());
    return old - OWN_HEAP - SortMemory.keptBytes() > Runtime.getRuntime().maxMemory() / 8;
  }

  private long used(Predicate<MemoryPoolMXBean> which) {
    return pools.stream().filter(which).mapToLong(pool -> pool.getUsage().getUsed()).sum();
  }
}

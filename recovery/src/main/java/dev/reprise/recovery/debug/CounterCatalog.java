package dev.reprise.recovery.debug;

import dev.reprise.proto.CounterName;
import dev.reprise.proto.CounterValues;
import dev.reprise.proto.debug.CounterTotal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A job's counters, and what each measures. Their values come as arrays, indexed by id. */
final class CounterCatalog {
  private static final int[] NONE = {};

  private final JobDialect dialect;
  private final List<CounterName> names = new ArrayList<>();
  private final Map<JobDialect.Gauge, int[]> idsByGauge = new EnumMap<>(JobDialect.Gauge.class);

  CounterCatalog(JobDialect dialect) {
    this.dialect = dialect;
  }

  void declare(List<CounterName> added) {
    for (CounterName name : added) {
      JobDialect.Gauge gauge = dialect.gaugeOf(name);
      if (gauge != JobDialect.Gauge.OTHER) {
        int[] ids = Arrays.copyOf(idsOf(gauge), idsOf(gauge).length + 1);
        ids[ids.length - 1] = names.size();
        idsByGauge.put(gauge, ids);
      }
      names.add(name);
    }
  }

  int size() {
    return names.size();
  }

  /** None for {@code OTHER}. */
  int[] idsOf(JobDialect.Gauge gauge) {
    return idsByGauge.getOrDefault(gauge, NONE);
  }

  /** Leaves out those that were never declared: the state has no counters, and so no check. */
  long[] valuesOf(CounterValues counters) {
    long[] values = new long[names.size()];
    int count = Math.min(counters.getIdsCount(), counters.getValuesCount());
    for (int index = 0; index < count; index++) {
      int id = counters.getIds(index);
      if (id >= 0 && id < values.length) {
        values[id] = counters.getValues(index);
      }
    }
    return values;
  }

  long largest(JobDialect.Gauge gauge, long[] values) {
    long largest = 0;
    for (int id : idsOf(gauge)) {
      largest = Math.max(largest, values[id]);
    }
    return largest;
  }

  /** Without those that are zero. */
  List<CounterTotal> named(long[] values) {
    return allNamed(values).filter(counter -> counter.getValue() != 0).toList();
  }

  Stream<CounterTotal> allNamed(long[] values) {
    return IntStream.range(0, values.length)
        .mapToObj(
            id -> CounterTotal.newBuilder().setName(names.get(id)).setValue(values[id]).build());
  }
}

package dev.reprise.mapreduce.debug;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** An Avro record of any version: a field that it lacks reads as empty. */
record Fields(@Nullable GenericRecord avro) {
  String text(String name) {
    return Objects.toString(get(name), "");
  }

  long number(String name) {
    return get(name) instanceof Number number ? number.longValue() : 0;
  }

  Fields record(String name) {
    return new Fields(get(name) instanceof GenericRecord record ? record : null);
  }

  List<Fields> records(String name) {
    return get(name) instanceof Collection<?> items
        ? items.stream().map(item -> new Fields((GenericRecord) item)).toList()
        : List.of();
  }

  private @Nullable Object get(String name) {
    return avro == null || avro.getSchema().getField(name) == null ? null : avro.get(name);
  }
}

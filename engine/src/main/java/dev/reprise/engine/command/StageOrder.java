package dev.reprise.engine.command;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.RefusedException;
import dev.reprise.proto.Edge;
import dev.reprise.proto.StageSpec;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A {@code job.json} may list stages in any order, but the engine takes producers first. */
final class StageOrder {
  /** A stage, with the places in the file that name each of its producers. */
  record Declared(StageSpec spec, Map<String, Json> producers) {}

  private final Map<String, Declared> declared;
  private final Map<String, StageSpec> ordered = new LinkedHashMap<>();

  private StageOrder(Map<String, Declared> declared) {
    this.declared = declared;
  }

  /** Refuses an unknown producer, a cycle, and a pairing of unequal stages. */
  static List<StageSpec> of(Map<String, Declared> declared) throws RefusedException {
    StageOrder order = new StageOrder(declared);
    for (Declared stage : declared.values()) {
      order.add(stage, new LinkedHashSet<>());
    }
    return List.copyOf(order.ordered.values());
  }

  private void add(Declared stage, Set<String> consumers) throws RefusedException {
    String name = stage.spec().getName();
    if (ordered.containsKey(name)) {
      return;
    }
    consumers.add(name);
    for (Edge edge : stage.spec().getInputsList()) {
      Json place = requireNonNull(stage.producers().get(edge.getFrom()));
      Declared producer = declared.get(edge.getFrom());
      if (producer == null) {
        throw place.fault("names " + Json.quote(edge.getFrom()) + ", but there is no such stage");
      }
      if (consumers.contains(edge.getFrom())) {
        throw place.fault(
            "closes a cycle: "
                + consumers.stream()
                    .dropWhile(other -> !other.equals(edge.getFrom()))
                    .collect(Collectors.joining(" after "))
                + " after "
                + edge.getFrom());
      }
      if (edge.getKind() == Edge.Kind.ONE_TO_ONE
          && producer.spec().getTasks() != stage.spec().getTasks()) {
        throw place.fault(
            "pairs "
                + stage.spec().getTasks()
                + " tasks with the "
                + producer.spec().getTasks()
                + " of "
                + edge.getFrom());
      }
      add(producer, consumers);
    }
    consumers.remove(name);
    ordered.put(name, stage.spec());
  }
}

package dev.reprise.bench.jobs;

import dev.reprise.bench.cluster.Engine;
import dev.reprise.bench.report.Samples;
import dev.reprise.bench.report.Table;
import dev.reprise.bench.workload.Workload;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What has been measured: a row for each quantity, a column for each engine. */
public final class Results {
  /** A quantity. Only whole times have ratios: a difference or a count may well be zero. */
  public record Row(String title, int decimals, boolean hasRatios) {
    /** The time of the workload's whole job. */
    public static Row of(Workload workload) {
      return time(workload.toString());
    }

    static Row time(String title) {
      return new Row(title, 1, true);
    }

    static Row difference(String title) {
      return new Row(title, 1, false);
    }

    static Row count(String title) {
      return new Row(title, 0, false);
    }
  }

  private static final String NO_VALUE = "-";

  private final List<Engine> engines;
  private final List<Engine> peers;
  private final Map<Row, Map<Engine, List<Double>>> rows = new LinkedHashMap<>();

  public Results(List<Engine> engines) {
    this.engines = engines;
    peers =
        engines.contains(Engine.REPRISE)
            ? engines.stream().filter(engine -> engine != Engine.REPRISE).toList()
            : List.of();
  }

  public void add(Row row, Engine engine, double value) {
    rows.computeIfAbsent(row, absent -> new EnumMap<>(Engine.class))
        .computeIfAbsent(engine, absent -> new ArrayList<>())
        .add(value);
  }

  /** Empty unless that engine has run. */
  public Optional<Samples> samples(Row row, Engine engine) {
    return Optional.ofNullable(rows.getOrDefault(row, Map.of()).get(engine)).map(Samples::new);
  }

  /** Takes over the other's rows. */
  public void addAll(Results other) {
    rows.putAll(other.rows);
  }

  public String render() {
    List<String> header = new ArrayList<>(List.of("workload"));
    engines.forEach(engine -> header.add(engine.toString()));
    peers.forEach(peer -> header.add(peer + " / " + Engine.REPRISE));
    Table table = new Table(header);
    rows.forEach((row, values) -> table.add(cells(row, values)));
    return table.render();
  }

  private List<String> cells(Row row, Map<Engine, List<Double>> values) {
    List<String> cells = new ArrayList<>(List.of(row.title()));
    for (Engine engine : engines) {
      List<Double> own = values.get(engine);
      cells.add(own == null ? NO_VALUE : new Samples(own).summary(row.decimals()));
    }
    List<Double> reprise = values.get(Engine.REPRISE);
    for (Engine peer : peers) {
      List<Double> own = values.get(peer);
      cells.add(
          row.hasRatios() && own != null && reprise != null
              ? new Samples(own).ratioTo(new Samples(reprise))
              : NO_VALUE);
    }
    return cells;
  }
}

package dev.reprise.bench.report;

import java.util.ArrayList;
import java.util.List;

/** A Markdown table whose columns line up in a terminal too. */
public final class Table {
  private final List<String> header;
  private final List<List<String>> rows = new ArrayList<>();

  public Table(List<String> header) {
    this.header = List.copyOf(header);
  }

  public void add(List<String> row) {
    if (row.size() != header.size()) {
      throw new IllegalArgumentException(
          "Expected a cell for each of " + header + ", but got " + row);
    }
    rows.add(List.copyOf(row));
  }

  public String render() {
    StringBuilder text = new StringBuilder();
    appendLine(text, header, " ");
    appendLine(text, header.stream().map(title -> "-").toList(), "-");
    rows.forEach(row -> appendLine(text, row, " "));
    return text.toString();
  }

  private void appendLine(StringBuilder text, List<String> cells, String filler) {
    for (int column = 0; column < cells.size(); column++) {
      String cell = cells.get(column);
      text.append("| ")
          .append(cell)
          .append(filler.repeat(width(column) - cell.length()))
          .append(' ');
    }
    text.append("|\n");
  }

  private int width(int column) {
    return rows.stream()
        .mapToInt(row -> row.get(column).length())
        .reduce(Math.max(1, header.get(column).length()), Math::max);
  }
}

package dev.reprise.cli;

import com.google.protobuf.Message;
import dev.reprise.engine.PlainText;
import dev.reprise.engine.rest.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;

/** Text that may come from anyone, made unable to steer the terminal. */
final class Terminal {
  private Terminal() {}

  static String printable(String text) {
    return PlainText.of(text);
  }

  static String oneLine(String text) {
    return printable(text).replace('\n', '?').replace('\t', ' ');
  }

  /** On one line, and with nothing lost: JSON itself escapes only some of these characters. */
  static String json(Message message) {
    return escaped(Call.json(message));
  }

  /** For JSON that is printed already. */
  static String escaped(String json) {
    return PlainText.STEERING
        .matcher(json)
        .replaceAll(
            found -> Matcher.quoteReplacement("\\u%04x".formatted((int) found.group().charAt(0))));
  }

  /** One line for each row, with its cells in columns. */
  static List<String> table(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      for (int column = 0; column < widths.length; column++) {
        widths[column] = Math.max(widths[column], oneLine(row.get(column)).length());
      }
    }
    List<String> lines = new ArrayList<>();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < widths.length; column++) {
        String cell = oneLine(row.get(column));
        line.append(cell);
        if (column < widths.length - 1) {
          line.append(" ".repeat(widths[column] - cell.length() + 2));
        }
      }
      lines.add(line.toString().stripTrailing());
    }
    return lines;
  }
}

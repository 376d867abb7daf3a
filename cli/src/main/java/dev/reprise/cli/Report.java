package dev.reprise.cli;

import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** Lays out text for a terminal. Whatever it is given stays text. */
final class Report {
  private static final int WIDTH = 100;
  private static final int MOST_QUOTED_LINES = 12;

  private final StandardOutput out;

  Report(StandardOutput out) {
    this.out = out;
  }

  void line(String format, Object... values) throws IOException {
    out.line(Terminal.oneLine(String.format(Locale.ROOT, format, values)).stripTrailing());
  }

  void heading(String text) throws IOException {
    line("");
    line("%s", text);
  }

  /** Breaks it at spaces, and indents the later lines as far as the lead reaches. */
  void paragraph(String lead, String text) throws IOException {
    StringBuilder line = new StringBuilder(lead);
    for (String word : text.split(" ", -1)) {
      if (line.length() > lead.length() && line.length() + word.length() > WIDTH) {
        line("%s", line);
        line = new StringBuilder(" ".repeat(lead.length()));
      }
      line.append(word).append(' ');
    }
    line("%s", line);
  }

  /** The first lines of a long text, such as a stack trace. */
  void quote(String indent, List<String> lines) throws IOException {
    for (String line : lines.subList(0, Math.min(lines.size(), MOST_QUOTED_LINES))) {
      line("%s| %s", indent, line);
    }
    if (lines.size() > MOST_QUOTED_LINES) {
      line("%s| ... --json has %d more", indent, lines.size() - MOST_QUOTED_LINES);
    }
  }

  void limits(List<String> limits) throws IOException {
    if (!limits.isEmpty()) {
      heading("What this history cannot tell");
      for (String limit : limits) {
        paragraph("  - ", limit);
      }
    }
  }
}

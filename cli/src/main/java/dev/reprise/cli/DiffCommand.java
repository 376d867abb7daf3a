package dev.reprise.cli;

import dev.reprise.proto.JobSummary;
import dev.reprise.proto.debug.Difference;
import dev.reprise.recovery.debug.Differences;
import dev.reprise.recovery.debug.Words;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "diff", description = "Compares two runs by stage time and counters.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class DiffCommand implements Callable<Integer> {
  private static final String ROW = "  %-36s %15s %15s %16s %7s";
  private static final String ABSENT = "none";

  @Mixin private HistoryArgument first;

  @Parameters(index = "1", paramLabel = "OTHER", description = "The second run's history.")
  private String second;

  @Option(names = "--job", paramLabel = "ID", description = JobChoice.HELP)
  private String firstJob = "";

  @Option(names = "--other-job", paramLabel = "ID", description = "Likewise, in the second.")
  private String secondJob = "";

  @Option(names = "--all", description = "Shows equal figures too.")
  private boolean showsAll;

  @Option(names = "--json", description = "Prints JSON, with all figures.")
  private boolean json;

  @Override
  public Integer call() throws IOException {
    Difference difference =
        Differences.of(
            JobChoice.in(first.open(), firstJob),
            JobChoice.in(new HistoryName(second).open(), secondJob));
    try (StandardOutput out = new StandardOutput()) {
      if (json) {
        out.json(difference);
      } else {
        print(difference, new Report(out));
      }
    }
    return 0;
  }

  private void print(Difference difference, Report report) throws IOException {
    JobSummary left = difference.getFirst();
    JobSummary right = difference.getSecond();
    report.line("first:  %s %s %s", left.getId(), left.getState(), left.getName());
    report.line("second: %s %s %s", right.getId(), right.getState(), right.getName());
    List<Difference.Row> rows =
        difference.getRowsList().stream()
            .filter(row -> showsAll || row.getFirst() != row.getSecond())
            .toList();
    if (rows.isEmpty()) {
      report.heading("No figure differs.");
    } else {
      report.line(ROW, "", "first", "second", "change", "");
    }
    String section = "";
    for (Difference.Row row : rows) {
      if (!row.getSection().equals(section)) {
        section = row.getSection();
        report.line("%s", section);
      }
      long change = row.getSecond() - row.getFirst();
      boolean hasBoth = row.hasFirst() && row.hasSecond();
      report.line(
          ROW,
          row.getName(),
          row.hasFirst() ? figure(row, row.getFirst()) : ABSENT,
          row.hasSecond() ? figure(row, row.getSecond()) : ABSENT,
          hasBoth ? (change > 0 ? "+" : "") + figure(row, change) : "",
          hasBoth && row.getFirst() != 0
              ? String.format(Locale.ROOT, "%+.0f%%", 100.0 * change / row.getFirst())
              : "");
    }
    report.limits(difference.getLimitsList());
  }

  private static String figure(Difference.Row row, long value) {
    return row.getIsMillis() ? Words.duration(value) : Words.number(value);
  }
}

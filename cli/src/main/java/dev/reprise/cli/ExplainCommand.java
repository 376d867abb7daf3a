package dev.reprise.cli;

import dev.reprise.proto.JobSummary;
import dev.reprise.proto.debug.CounterTotal;
import dev.reprise.proto.debug.Explanation;
import dev.reprise.proto.debug.Finding;
import dev.reprise.proto.debug.PathStep;
import dev.reprise.proto.debug.PhaseTime;
import dev.reprise.proto.debug.Story;
import dev.reprise.recovery.debug.Explainer;
import dev.reprise.recovery.debug.JobView;
import dev.reprise.recovery.debug.Recording;
import dev.reprise.recovery.debug.Stories;
import dev.reprise.recovery.debug.Words;
import dev.reprise.recovery.source.HistorySource;
import dev.reprise.recovery.source.Point;
import dev.reprise.recovery.source.Subject;
import dev.reprise.state.Events;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "explain",
    description = "Says why a job failed or where its time went, or tells a task's story.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class ExplainCommand implements Callable<Integer> {
  private static final String CAUSED_BY = "\nCaused by: ";

  @Mixin private HistoryArgument history;

  @Option(names = "--job", paramLabel = "ID", description = JobChoice.HELP)
  private String id = "";

  @Mixin private SubjectOptions subjectOptions;

  @Option(
      names = "--at",
      paramLabel = "POINT",
      converter = Converters.ToPoint.class,
      description =
          Converters.POINTS
              + " Here a length of time counts from the job's submission. Default: the end.")
  private Point point = Point.END;

  @Option(names = "--json", description = "Prints JSON.")
  private boolean json;

  @Override
  public Integer call() throws IOException {
    HistorySource source = history.open();
    Recording recording = Recording.of(source);
    Subject subject = subjectOptions.subject().orElse(null);
    JobView whole =
        JobChoice.among(
            recording.jobs(), id.isEmpty() && subject != null ? subject.job() : id, source);
    JobView job =
        point.equals(Point.END) ? JobChoice.warnedIfUnfinished(whole) : atPoint(whole, recording);

    try (StandardOutput out = new StandardOutput()) {
      if (subject == null) {
        print(Explainer.explain(job), job, out);
      } else {
        print(
            Stories.of(job, subject)
                .orElseThrow(() -> new IOException(job.id() + " has no " + subject.describe())),
            job,
            out);
      }
    }
    return 0;
  }

  /** A length of time counts from the job's submission, as the times that are printed do. */
  private JobView atPoint(JobView whole, Recording recording) throws IOException {
    Point within =
        point.kind() == Point.Kind.ELAPSED
            ? new Point(Point.Kind.TIME, whole.submitTime() + point.amount())
            : point;
    return recording.jobsAt(recording.positionOf(within, 0)).stream()
        .filter(job -> job.id().equals(whole.id()))
        .findFirst()
        .orElseThrow(
            () ->
                new IOException(
                    whole.id()
                        + " is not yet, or no longer, in the history at that point"
                        + (recording.jobs().size() > 1 ? "; --job names another" : "")));
  }

  private void print(Explanation explanation, JobView job, StandardOutput out) throws IOException {
    if (json) {
      out.json(explanation);
      return;
    }
    Report report = new Report(out);
    JobSummary summary = explanation.getJob();
    report.line(
        "%s %s after %s%s",
        summary.getId(),
        summary.getState(),
        Words.duration(explanation.getMillis()),
        summary.getName().isEmpty() ? "" : ": " + summary.getName());
    int rank = 0;
    for (Finding finding : explanation.getFindingsList()) {
      print(++rank, finding, report);
    }
    if (explanation.getPhasesCount() > 0) {
      if (rank == 0) {
        report.heading("Nothing stands out.");
      }
      printPath(explanation, job, report);
    }
    report.limits(explanation.getLimitsList());
  }

  private static void printPath(Explanation explanation, JobView job, Report report)
      throws IOException {
    report.heading("Critical path");
    for (PhaseTime time : explanation.getPhasesList()) {
      report.line(
          "  %-22s %12s %4d%%",
          Words.of(time.getPhase()),
          Words.duration(time.getMillis()),
          Math.round(100.0 * time.getMillis() / Math.max(1, explanation.getMillis())));
    }
    report.heading("Its longest steps");
    for (PathStep step : explanation.getPathList()) {
      report.line(
          "  at %12s  %-22s %12s  %s",
          Words.duration(step.getFrom() - job.submitTime()),
          Words.of(step.getPhase()),
          Words.duration(step.getTo() - step.getFrom()),
          step.hasAttempt() ? Events.describe(step.getAttempt()) : "");
    }
  }

  private static void print(int rank, Finding finding, Report report) throws IOException {
    long cost = finding.getCostMillis();
    report.heading(
        rank
            + ". "
            + finding.getTitle()
            + (cost == 0 ? "" : " (cost about " + Words.duration(cost) + ")"));
    report.paragraph("   ", finding.getDetail());
    List<String> diagnostics = rootCauseOf(finding.getDiagnostics()).strip().lines().toList();
    if (rank == 1 && diagnostics.size() > 1) {
      boolean isQuoted = finding.getDetail().contains(diagnostics.get(0).strip());
      report.quote("   ", diagnostics.subList(isQuoted ? 1 : 0, diagnostics.size()));
    }
    if (!finding.getAdvice().isEmpty()) {
      report.paragraph("   Try: ", finding.getAdvice());
    }
  }

  /** Of a stack trace, the innermost exception, whose frames say where it happened. */
  private static String rootCauseOf(String diagnostics) {
    int last = diagnostics.lastIndexOf(CAUSED_BY);
    return last < 0 ? diagnostics : diagnostics.substring(last + CAUSED_BY.length());
  }

  private void print(Story story, JobView job, StandardOutput out) throws IOException {
    if (json) {
      out.json(story);
      return;
    }
    Report report = new Report(out);
    report.line("%s of %s", story.getTitle(), job.id());
    for (Story.Line told : story.getLinesList()) {
      List<String> lines = told.getText().lines().toList();
      String lead =
          String.format(Locale.ROOT, "%12s  ", Words.duration(told.getTime() - job.submitTime()));
      report.paragraph(lead, lines.get(0));
      report.quote(" ".repeat(lead.length()), lines.subList(1, lines.size()));
    }
    if (story.getCountersCount() > 0) {
      report.heading("Counters of attempt " + story.getAttempt().getNumber());
      for (CounterTotal counter : story.getCountersList()) {
        report.line("  %-40s %,18d", counter.getName().getName(), counter.getValue());
      }
    }
    report.limits(job.limits());
  }
}

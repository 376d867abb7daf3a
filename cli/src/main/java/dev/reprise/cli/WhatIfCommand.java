package dev.reprise.cli;

import dev.reprise.events.speculation.SpeculationPolicy;
import dev.reprise.mapreduce.SpeculationSettings;
import dev.reprise.proto.SpeculationSpec;
import dev.reprise.proto.debug.WhatIf;
import dev.reprise.recovery.debug.Words;
import dev.reprise.recovery.source.HistorySource;
import dev.reprise.recovery.whatif.Rerun;
import dev.reprise.state.Events;
import java.io.IOException;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "what-if",
    description = "Runs speculation over a recorded job, and shows which decisions change.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class WhatIfCommand implements Callable<Integer> {
  private static final String NONE = "none";
  private static final int MOST_CHANGES = 50;

  @Spec private CommandSpec spec;
  @Mixin private HistoryArgument history;

  @Option(names = "--job", paramLabel = "ID", description = JobChoice.HELP)
  private String id = "";

  @Option(
      names = "--policy",
      paramLabel = "NAME",
      description = "reprise, hadoop, none, or one on the class path.")
  private @Nullable String policy;

  @Option(names = "--cap", paramLabel = "N", description = "Twins that a stage may have at once.")
  private @Nullable Integer cap;

  @Option(
      names = "--cap-of-all-tasks",
      paramLabel = "SHARE",
      description = "Likewise, as a share of its tasks. The largest cap counts.")
  private @Nullable Double capOfAll;

  @Option(
      names = "--cap-of-running-tasks",
      paramLabel = "SHARE",
      description = "Likewise, of those that run.")
  private @Nullable Double capOfRunning;

  @Option(
      names = "--rest",
      paramLabel = "MILLIS",
      description = "Of the policy hadoop, after a round without a twin.")
  private @Nullable Long rest;

  @Option(names = "--rest-after-twin", paramLabel = "MILLIS", description = "After one with.")
  private @Nullable Long restAfterTwin;

  @Option(names = "--json", description = "Prints JSON.")
  private boolean json;

  @Override
  public Integer call() throws IOException {
    if (Stream.<@Nullable Number>of(cap, capOfAll, capOfRunning, rest, restAfterTwin)
        .anyMatch(figure -> figure != null && !(figure.doubleValue() >= 0))) {
      throw new ParameterException(spec.commandLine(), "Caps and rests cannot be negative");
    }
    if (Stream.<@Nullable Double>of(capOfAll, capOfRunning)
        .anyMatch(share -> share != null && share > 1)) {
      throw new ParameterException(spec.commandLine(), "A share is from 0 to 1, such as 0.1");
    }
    Optional<String> named = Optional.ofNullable(policy).map(this::knownPolicy);
    HistorySource source = history.open();
    WhatIf result =
        Rerun.of(source, JobChoice.in(source, id).id(), recorded -> change(recorded, named));
    try (StandardOutput out = new StandardOutput()) {
      if (json) {
        out.json(result);
      } else {
        print(result, new Report(out));
      }
    }
    return 0;
  }

  private String knownPolicy(String name) {
    return name.equalsIgnoreCase(NONE)
        ? ""
        : SpeculationPolicy.named(name)
            .or(() -> SpeculationPolicy.named(name.toLowerCase(Locale.ROOT)))
            .orElseThrow(
                () ->
                    new ParameterException(
                        spec.commandLine(),
                        "There is no policy '"
                            + name
                            + "'; name reprise, hadoop, none, or one on HADOOP_CLASSPATH"))
            .name();
  }

  /** A stage that did not speculate has no caps, and gets the usual ones. */
  private SpeculationSpec change(SpeculationSpec recorded, Optional<String> named) {
    SpeculationSpec.Builder changed =
        (recorded.getPolicy().isEmpty()
                ? SpeculationSettings.toSpec(new Configuration(false))
                : recorded)
            .toBuilder().setPolicy(named.orElse(recorded.getPolicy()));
    Optional.ofNullable(cap).ifPresent(changed::setCap);
    Optional.ofNullable(capOfAll).ifPresent(changed::setCapOfAllTasks);
    Optional.ofNullable(capOfRunning).ifPresent(changed::setCapOfRunningTasks);
    Optional.ofNullable(rest).ifPresent(changed::setRestMillis);
    Optional.ofNullable(restAfterTwin).ifPresent(changed::setRestAfterTwinMillis);
    return changed.build();
  }

  private static void print(WhatIf result, Report report) throws IOException {
    report.line(
        "%s: %d of %s unchanged, and %s.",
        result.getJob(),
        result.getUnchangedDecisions(),
        Words.count(result.getRecordedDecisions(), "recorded decision"),
        Words.count(result.getChangesCount(), "change"));
    for (WhatIf.Change change : result.getChangesList().stream().limit(MOST_CHANGES).toList()) {
      WhatIf.Decision decision = change.hasReplayed() ? change.getReplayed() : change.getRecorded();
      report.heading(Words.of(decision.getKind()) + ": " + Events.describe(decision.getAttempt()));
      report.paragraph("  recorded: ", describe(change.getRecorded(), result));
      report.paragraph("  replayed: ", describe(change.getReplayed(), result));
    }
    if (result.getChangesCount() > MOST_CHANGES) {
      report.heading("--json has the rest.");
    }
    if (result.getChangesCount() > 0) {
      long saved = result.getEstimatedMillisSaved();
      report.line("");
      report.paragraph(
          "Estimate: ",
          "the job would end "
              + (saved == 0
                  ? "no sooner"
                  : Words.duration(Math.abs(saved)) + (saved > 0 ? " sooner" : " later"))
              + ". That takes the policies' own estimates for true, and a worker for free.");
    }
    report.limits(result.getLimitsList());
  }

  private static String describe(WhatIf.Decision decision, WhatIf result) {
    return !decision.hasAttempt()
        ? "never"
        : "at "
            + Words.duration(decision.getTime() - result.getSubmitTime())
            + (decision.hasEstimate() ? ", because " + Words.of(decision.getEstimate()) : "");
  }
}

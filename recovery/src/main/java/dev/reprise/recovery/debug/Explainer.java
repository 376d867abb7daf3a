package dev.reprise.recovery.debug;

import dev.reprise.proto.debug.Explanation;
import dev.reprise.proto.debug.Finding;
import dev.reprise.proto.debug.PhaseTime;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Says why a job failed, or where its time went. */
public final class Explainer {
  private static final int MOST_STEPS = 12;
  private static final int MOST_FINDINGS = 10;

  /** Every job has these, so they yield to anything unusual that cost a tenth of the job. */
  private static final Set<Finding.Cause> ORDINARY =
      EnumSet.of(Finding.Cause.FEW_WORKERS, Finding.Cause.SLOW_START, Finding.Cause.SLOW_SHUFFLE);

  private Explainer() {}

  public static Explanation explain(JobView job) {
    List<CriticalPath.Step> path = CriticalPath.of(job);
    Explanation.Builder explanation =
        Explanation.newBuilder()
            .setJob(job.summary())
            .setMillis(job.millis())
            .addAllLimits(job.limits());
    RootCause.of(job).ifPresent(explanation::addFindings);
    Costs costs = new Costs(job, path);
    Stream.of(
            new Laggards(job, costs).find(),
            new Setbacks(job, costs).find(),
            new Overheads(job, path).find())
        .flatMap(List::stream)
        .sorted(
            Comparator.comparing((Finding finding) -> !standsOut(finding, job))
                .thenComparing(Finding::getCostMillis, Comparator.reverseOrder()))
        .limit(MOST_FINDINGS)
        .forEach(explanation::addFindings);
    Set<String> given = new HashSet<>();
    for (Finding.Builder finding : explanation.getFindingsBuilderList()) {
      if (!given.add(finding.getAdvice())) {
        finding.clearAdvice();
      }
    }
    CriticalPath.millisByPhase(job, path)
        .forEach(
            (phase, millis) ->
                explanation.addPhases(PhaseTime.newBuilder().setPhase(phase).setMillis(millis)));
    path.stream()
        .sorted(Comparator.comparingLong(CriticalPath.Step::millis).reversed())
        .limit(MOST_STEPS)
        .sorted(Comparator.comparingLong(CriticalPath.Step::from))
        .forEach(step -> explanation.addPath(step.toMessage()));
    return explanation.build();
  }

  private static boolean standsOut(Finding finding, JobView job) {
    return !ORDINARY.contains(finding.getCause()) && 10 * finding.getCostMillis() >= job.millis();
  }
}

package dev.reprise.bench.speculation;

import dev.reprise.bench.report.Machine;
import dev.reprise.bench.report.Table;
import dev.reprise.bench.support.BenchFailure;
import dev.reprise.events.speculation.HadoopPolicy;
import dev.reprise.events.speculation.PeerPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line of the speculation benchmark. */
@Command(
    name = "speculation",
    description = "Compares the speculation policies on seeded scenarios, and times a window.")
public final class SpeculationCommand implements Runnable {
  private static final List<String> POLICIES = List.of(PeerPolicy.NAME, HadoopPolicy.NAME);

  @Option(
      names = "--first-seed",
      paramLabel = "N",
      description = "The policy was tuned on seeds 1 to 100 (default: ${DEFAULT-VALUE}).")
  long firstSeed = 1_001;

  @Option(
      names = "--seeds",
      paramLabel = "N",
      description = "Scenarios of each kind (default: ${DEFAULT-VALUE}).")
  int seeds = 200;

  @Override
  public void run() {
    if (seeds < 1) {
      throw new BenchFailure("--seeds must be at least 1");
    }
    System.out.println(Machine.describe());
    System.out.println(
        "A window of "
            + WindowCost.ATTEMPTS
            + " running attempts, in ms: "
            + WindowCost.measure(PeerPolicy.NAME).summary(1));
    Table table =
        new Table(
            Stream.concat(
                    Stream.of("scenario"),
                    Stream.of("delay, s", "wasted, s", "twins")
                        .flatMap(figure -> POLICIES.stream().map(policy -> figure + ": " + policy)))
                .toList());
    Stream.of(Trouble.values()).map(this::compare).forEach(table::add);
    System.out.printf(
        Locale.ROOT,
        "%nMeans for one job, over seeds %d to %d%n%s",
        firstSeed,
        firstSeed + seeds - 1,
        table.render());
  }

  private List<String> compare(Trouble trouble) {
    List<Scenario> scenarios =
        LongStream.range(firstSeed, firstSeed + seeds)
            .mapToObj(seed -> new Scenario(seed, trouble))
            .toList();
    double healthy =
        scenarios.stream()
            .mapToDouble(scenario -> ModelledRun.of(scenario.healthy(), "").seconds())
            .average()
            .orElseThrow();
    List<List<ModelledRun.Outcome>> byPolicy =
        POLICIES.stream()
            .map(
                policy ->
                    scenarios.stream().map(scenario -> ModelledRun.of(scenario, policy)).toList())
            .toList();
    List<String> row = new ArrayList<>(List.of(trouble.toString()));
    byPolicy.forEach(
        outcomes -> row.add(mean(outcomes, "%.1f", outcome -> outcome.seconds() - healthy)));
    byPolicy.forEach(
        outcomes -> row.add(mean(outcomes, "%.1f", ModelledRun.Outcome::wastedSeconds)));
    byPolicy.forEach(outcomes -> row.add(mean(outcomes, "%.3f", ModelledRun.Outcome::twins)));
    return row;
  }

  private static String mean(
      List<ModelledRun.Outcome> outcomes,
      String format,
      ToDoubleFunction<ModelledRun.Outcome> figure) {
    return String.format(
        Locale.ROOT, format, outcomes.stream().mapToDouble(figure).average().orElseThrow());
  }
}

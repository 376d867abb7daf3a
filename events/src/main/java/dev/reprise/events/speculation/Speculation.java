package dev.reprise.events.speculation;

import dev.reprise.proto.Event;
import dev.reprise.state.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Scheduler;
import reactor.util.Logger;
import reactor.util.Loggers;

/** The operator that turns events into verdicts on stragglers. */
public final class Speculation {
  private static final Logger LOG = Loggers.getLogger(Speculation.class);

  private Speculation() {}

  /**
   * Emits, for each tick, an assessment of each stage that speculates. Time comes from the events
   * alone, so a live master, its successor and a replay reach the same verdicts.
   *
   * <p>The source is never held back, and windows are closed on its thread. Policies run on the
   * scheduler, in order; one that throws is no longer asked about that job.
   *
   * @param state has applied each event, and none after it, when the source emits that event
   */
  public static Function<Flux<Event>, Flux<Assessment>> over(State state, Scheduler scheduler) {
    return over(state, scheduler, SpeculationPolicy::named);
  }

  /** With other policies than the stages name, or with none for some. */
  public static Function<Flux<Event>, Flux<Assessment>> over(
      State state, Scheduler scheduler, Function<String, Optional<SpeculationPolicy>> policies) {
    return events ->
        Flux.defer(
            () -> {
              Windows windows = new Windows(state);
              Judges judges = new Judges(policies);
              return events
                  .filter(
                      event ->
                          event.hasAttemptStarted()
                              || event.hasAttemptProgressed()
                              || event.hasTicked()
                              || event.hasMasterStarted())
                  .bufferUntil(Event::hasTicked)
                  .filter(window -> window.get(window.size() - 1).hasTicked())
                  .map(windows::close)
                  .onBackpressureBuffer()
                  .publishOn(scheduler)
                  .concatMapIterable(judges::assess);
            });
  }

  private static final class Judges {
    private record Key(String job, String policy) {}

    private final Function<String, Optional<SpeculationPolicy>> policies;
    private final Map<Key, Optional<SpeculationPolicy.Judge>> judges = new HashMap<>();

    Judges(Function<String, Optional<SpeculationPolicy>> policies) {
      this.policies = policies;
    }

    List<Assessment> assess(Windows.Closed closed) {
      judges.keySet().removeIf(key -> closed.isFirst() || !closed.activeJobs().contains(key.job()));
      List<Assessment> assessments = new ArrayList<>();
      for (StageWindow window : closed.stages()) {
        Key key = new Key(window.job(), window.stage().getSpeculation().getPolicy());
        try {
          judges
              .computeIfAbsent(
                  key, added -> policies.apply(key.policy()).map(SpeculationPolicy::newJudge))
              .flatMap(judge -> judge.assess(window))
              .ifPresent(assessments::add);
        } catch (RuntimeException e) {
          LOG.warn(
              "{} goes on without twins, since the policy '{}' failed", key.job(), key.policy(), e);
          judges.put(key, Optional.empty());
        }
      }

      return assessments;
    }
  }
}

package dev.reprise.recovery.whatif;

import dev.reprise.events.EventCursor;
import dev.reprise.events.speculation.Assessment;
import dev.reprise.events.speculation.Speculation;
import dev.reprise.events.speculation.SpeculationPolicy;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptStarted;
import dev.reprise.proto.Event;
import dev.reprise.proto.SpeculationSpec;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.Straggler;
import dev.reprise.proto.debug.WhatIf;
import dev.reprise.recovery.source.HistorySource;
import dev.reprise.state.Attempt;
import dev.reprise.state.Events;
import dev.reprise.state.State;
import dev.reprise.state.Task;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/**
 * Runs the live master's operator over a recorded job, with other settings or the same. The events
 * stay as they were, so the policy is shown the twins that it has asked for in place of the
 * recorded ones. Where it decides as was recorded, it sees just what the live one saw.
 */
public final class Rerun {
  private final HistorySource source;
  private final String job;
  private final UnaryOperator<SpeculationSpec> settings;
  private final State state;
  private final Decisions recorded = new Decisions();
  private final Decisions replayed = new Decisions();
  private final Savings savings = new Savings();
  private final Set<String> unknownPolicies = new TreeSet<>();

  /** Proposals that a master would still have to check. */
  private final List<WhatIf.Decision> proposed = new ArrayList<>();

  private @Nullable Throwable policyFailure;
  private long submitTime;
  private boolean speculates;

  private Rerun(HistorySource source, String job, UnaryOperator<SpeculationSpec> settings)
      throws IOException {
    this.source = source;
    this.job = job;
    this.settings = settings;
    this.state = source.base();
  }

  /** {@code settings} is given those of each work stage. */
  public static WhatIf of(HistorySource source, String job, UnaryOperator<SpeculationSpec> settings)
      throws IOException {
    return new Rerun(source, job, settings).run();
  }

  private WhatIf run() throws IOException {
    Sinks.Many<Event> applied = Sinks.unsafe().many().unicast().onBackpressureError();
    applied
        .asFlux()
        .transform(Speculation.over(state, Schedulers.immediate(), this::policyNamed))
        .subscribe(this::propose, failure -> policyFailure = failure);
    try (EventCursor events =
        source.isConverted() ? EvenProgress.over(source) : source.skimAfter(state.position())) {
      for (Event event = events.next(); event != null; event = events.next()) {
        boolean isOwn = Events.jobOf(event).equals(job);
        observe(event, isOwn);
        source.apply(state, isOwn && event.hasJobSubmitted() ? resubmit(event) : event);
        var unused = applied.tryEmitNext(event);
        if (isOwn && event.hasJobFinished()) {
          break;
        }
      }
    }
    return report();
  }

  private WhatIf report() throws IOException {
    if (submitTime == 0) {
      throw new IOException(source.name() + " no longer holds the start of " + job);
    }
    if (!unknownPolicies.isEmpty()) {
      throw new IOException(
          "the speculation policy '"
              + unknownPolicies.iterator().next()
              + "' is not on the class path; add its jar to HADOOP_CLASSPATH");
    }
    if (policyFailure != null) {
      throw new IOException("the policy failed: " + policyFailure, policyFailure);
    }
    List<WhatIf.Change> changes = recorded.changesIn(replayed);
    int changed = (int) changes.stream().filter(WhatIf.Change::hasRecorded).count();
    return WhatIf.newBuilder()
        .setJob(job)
        .setSubmitTime(submitTime)
        .setRecordedDecisions(recorded.all().size())
        .setUnchangedDecisions(recorded.all().size() - changed)
        .addAllChanges(changes)
        .setEstimatedMillisSaved(savings.estimate(changes))
        .addAllLimits(source.isConverted() ? List.of(EvenProgress.LIMIT) : List.of())
        .addAllLimits(
            speculates
                ? List.of()
                : List.of(
                    "No stage of this job speculated, so other caps or rests change nothing without a policy."))
        .build();
  }

  private Event resubmit(Event event) {
    submitTime = event.getTime();
    Event.Builder changed = event.toBuilder();
    changed.getJobSubmittedBuilder().getSpecBuilder().getStagesBuilderList().stream()
        .filter(stage -> stage.getRole() == StageSpec.Role.WORK)
        .forEach(
            stage -> {
              speculates |= !stage.getSpeculation().getPolicy().isEmpty();
              stage.setSpeculation(settings.apply(stage.getSpeculation()));
              speculates |= !stage.getSpeculation().getPolicy().isEmpty();
            });
    return changed.build();
  }

  /** Call it before the event is applied. */
  private void observe(Event event, boolean isOwn) {
    if (event.hasMasterStarted()) {
      proposed.clear();
    } else if (event.hasTicked()) {
      // The live master took these up at some time since the last tick, or recorded them by now.
      proposed.stream().filter(this::stillHolds).forEach(replayed::add);
      proposed.clear();
    } else if (isOwn) {
      Decisions.recordedBy(event).ifPresent(this::record);
      recordUnannouncedTwin(event);
      savings.accept(event);
    }
  }

  private void record(WhatIf.Decision decision) {
    recorded.add(decision);
    proposed.stream()
        .filter(own -> own.getKind() == decision.getKind())
        .filter(own -> own.getAttempt().equals(decision.getAttempt()))
        .forEach(replayed::add);
  }

  /** Another master's history shows a twin only when it starts. */
  private void recordUnannouncedTwin(Event event) {
    AttemptStarted start = event.getAttemptStarted();
    Task task =
        start.getReason() == AttemptStarted.Reason.TWIN ? state.task(start.getAttempt()) : null;
    Attempt straggler = task == null ? null : task.oldestRunning();
    if (straggler != null) {
      recorded.add(
          Decisions.of(WhatIf.Decision.Kind.QUEUE_TWIN, straggler.id(), event.getTime()).build());
    }
  }

  private boolean stillHolds(WhatIf.Decision decision) {
    Attempt attempt = state.attempt(decision.getAttempt());
    if (attempt == null || !attempt.isRunning() || attempt.stage().job().hasVerdict()) {
      return false;
    }
    return switch (decision.getKind()) {
      case QUEUE_TWIN -> attempt.task().grantHolder() == null;
      case WITHDRAW_TWIN -> attempt.queuedTwin() != null;
      case STOP_TWIN -> !attempt.holdsGrant() && attempt.task().runningAttempts() > 1;
      case UNRECOGNIZED -> false;
    };
  }

  private void propose(Assessment assessment) {
    Set<AttemptId> wanted = new HashSet<>();
    for (Straggler straggler : assessment.wanted()) {
      if (wanted.size() < assessment.window().room() && wanted.add(straggler.getAttempt())) {
        proposed.add(
            Decisions.of(WhatIf.Decision.Kind.QUEUE_TWIN, straggler.getAttempt(), state.time())
                .setEstimate(straggler.getEstimate())
                .build());
      }
    }
    assessment.window().running().stream()
        .filter(task -> task.hasQueuedTwin() && !wanted.contains(task.attempt()))
        .forEach(task -> propose(WhatIf.Decision.Kind.WITHDRAW_TWIN, task.attempt()));
    assessment.hopeless().forEach(twin -> propose(WhatIf.Decision.Kind.STOP_TWIN, twin));
  }

  private void propose(WhatIf.Decision.Kind kind, AttemptId attempt) {
    proposed.add(Decisions.of(kind, attempt, state.time()).build());
  }

  private Optional<SpeculationPolicy> policyNamed(String name) {
    return Optional.of(new Imagined(name));
  }

  /** A policy that judges this job alone, and sees its own twins. */
  private final class Imagined implements SpeculationPolicy {
    private final String name;

    Imagined(String name) {
      this.name = name;
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public Judge newJudge() {
      Optional<Judge> real = SpeculationPolicy.named(name).map(SpeculationPolicy::newJudge);
      return window -> {
        if (!window.job().equals(job)) {
          return Optional.empty();
        }
        if (real.isEmpty()) {
          unknownPolicies.add(name);
        }
        return real.flatMap(judge -> judge.assess(ImaginedTwins.in(window, recorded, replayed)));
      };
    }
  }
}

package dev.reprise.mapreduce;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.reprise.decide.Decider;
import dev.reprise.decide.Policy;
import dev.reprise.events.speculation.Assessment;
import dev.reprise.events.speculation.Judgement;
import dev.reprise.events.speculation.Speculation;
import dev.reprise.events.speculation.Verdict;
import dev.reprise.proto.AttachWorker;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptReport;
import dev.reprise.proto.Command;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.Tick;
import dev.reprise.proto.WorkerReport;
import dev.reprise.state.Attempt;
import dev.reprise.state.Stage;
import dev.reprise.state.State;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/** The policy named hadoop, side by side with the class that it stands for, on random jobs. */
class HadoopPolicyTest {
  @Test
  void itReachesTheVerdictsAndValuesOfDefaultSpeculatorAndStartsItsTwins()
      throws ReflectiveOperationException {
    Set<Verdict> seen = EnumSet.noneOf(Verdict.class);
    int twins = 0;
    for (long seed = 1; seed <= 40; seed++) {
      twins += new Run(seed, seen).play();
    }

    assertThat(seen)
        .contains(
            Verdict.ON_SCHEDULE,
            Verdict.ALREADY_SPECULATING,
            Verdict.PROGRESS_IS_GOOD,
            Verdict.TOO_LATE_TO_SPECULATE,
            Verdict.SPECULATE);
    assertThat(twins).isGreaterThan(50);
  }

  private static final class Run {
    private record Course(long start, double millis, double stopsAt, boolean fallsSilent) {}

    private final long seed;
    private final Random random;
    private final Set<Verdict> seen;
    private final int maps;
    private final State state = new State();
    private final Sinks.Many<Event> events = Sinks.many().unicast().onBackpressureError();
    private final List<Assessment> assessments = new ArrayList<>();
    private final Map<AttemptId, Course> courses = new HashMap<>();

    // Two, because asking one for its verdicts would disturb its scans.
    private final StockSpeculator scanning;
    private final StockSpeculator judging;
    private long now = 1_000_000;
    private long nextScan;

    Run(long seed, Set<Verdict> seen) {
      this.seed = seed;
      this.seen = seen;
      random = new Random(seed);
      maps = random.nextInt(4, 45);
      scanning = new StockSpeculator(maps);
      judging = new StockSpeculator(maps);
    }

    int play() throws ReflectiveOperationException {
      var unused =
          events
              .asFlux()
              .transform(Speculation.over(state, Schedulers.immediate()))
              .subscribe(assessments::add);
      Configuration conf = new Configuration(false);
      conf.set(Settings.SPECULATION_POLICY, "Hadoop");
      decide(
          Command.newBuilder()
              .setSubmitJob(
                  JobSpec.newBuilder()
                      .setId("job")
                      .addPools(PoolSpec.newBuilder().setName("pool"))
                      .addStages(
                          StageSpec.newBuilder()
                              .setName("map")
                              .setPool("pool")
                              .setTasks(maps)
                              .setMaxAttempts(4)
                              .setSpeculation(SpeculationSettings.toSpec(conf)))));
      int slots = random.nextInt(3, 30);
      int twins = 0;
      for (int second = 0; second < 300 && !state.job("job").stage("map").isComplete(); second++) {
        fill(slots, second);
        now += 1_000;
        state.job("job").attempts().stream().filter(Attempt::isRunning).forEach(this::report);
        decide(Command.newBuilder().setTick(Tick.getDefaultInstance()));
        twins += compare();
      }
      return twins;
    }

    private int compare() throws ReflectiveOperationException {
      List<Integer> expected = List.of();
      if (now >= nextScan) {
        expected = scanning.scan();
        nextScan = now + (expected.isEmpty() ? 1_000 : 15_000);
      }
      List<Assessment> round = List.copyOf(assessments);
      assessments.clear();
      assertThat(
              round.stream()
                  .flatMap(assessment -> assessment.wanted().stream())
                  .map(straggler -> straggler.getAttempt().getTask()))
          .as("the twins of seed %d at %d", seed, now)
          .isEqualTo(expected);
      for (Assessment assessment : round) {
        for (Judgement judgement : assessment.judgements()) {
          seen.add(judgement.verdict());
          assertThat(
                  judgement.verdict() == Verdict.SPECULATE
                      ? Long.toString(judgement.value())
                      : judgement.verdict().name())
              .as("seed %d at %d: %s", seed, now, judgement.task())
              .isEqualTo(judging.verdictOn(judgement.task().attempt().getTask()));
        }
        assessment
            .proposal()
            .ifPresent(twins -> decide(Command.newBuilder().setProposeTwins(twins)));
      }
      return expected.size();
    }

    /**
     * Keeps a free worker beside the twins that are running, so that none has to queue for long.
     */
    private void fill(int slots, int second) {
      Stage stage = state.job("job").stage("map");
      for (int added = 0;
          stage.readyCount() > 0
              ? stage.runningAttempts() < slots
              : state.workers().pool("pool").free().isEmpty();
          added++) {
        String worker = second + "-" + added;
        decide(
            Command.newBuilder()
                .setAttachWorker(
                    AttachWorker.newBuilder()
                        .setNode(worker)
                        .setPool("pool")
                        .setSlots(1)
                        .setReport(WorkerReport.newBuilder().setWorker(worker))));
      }
    }

    private void report(Attempt attempt) {
      Course course = courses.get(attempt.id());
      double progress = (now - course.start()) / course.millis();
      if (progress < course.stopsAt() || !course.fallsSilent()) {
        AttemptReport.Builder news =
            AttemptReport.newBuilder()
                .setAttempt(attempt.id())
                .setBeats(now)
                .setProgress((float) Math.min(progress, course.stopsAt()));
        decide(
            Command.newBuilder()
                .setWorkerReport(
                    WorkerReport.newBuilder()
                        .setWorker(attempt.worker())
                        .addAttempts(
                            news.getProgress() >= 1 ? news.setResult(ByteString.EMPTY) : news)));
      }
    }

    private void decide(Command.Builder command) {
      Decider.decide(
          state,
          command.build(),
          Policy.DEFAULT,
          now,
          event -> {
            if (event.hasAttemptStarted()) {
              courses.put(
                  event.getAttemptStarted().getAttempt(),
                  new Course(
                      now,
                      random.nextDouble(10_000, 20_000) * (random.nextInt(8) == 0 ? 6 : 1),
                      random.nextInt(8) == 0 ? Math.max(0, random.nextDouble(-0.2, 1)) : 9,
                      random.nextBoolean()));
            }
            scanning.hear(event);
            judging.hear(event);
            events.tryEmitNext(event).orThrow();
          });
    }
  }
}

package dev.reprise.bench.speculation;

import com.google.protobuf.ByteString;
import dev.reprise.bench.report.Samples;
import dev.reprise.bench.support.BenchFailure;
import dev.reprise.events.speculation.Speculation;
import dev.reprise.proto.AttemptReport;
import dev.reprise.proto.Event;
import dev.reprise.state.Attempt;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/** What one window costs the operator and a policy together, on one thread. */
final class WindowCost {
  static final int ATTEMPTS = 10_000;

  private static final int WARM_UP = 30;
  private static final int TIMED = 60;

  private WindowCost() {}

  /**
   * In milliseconds of CPU time. Every attempt reports in every window, and one in a hundred is
   * slow.
   */
  static Samples measure(String policy) {
    List<Event> window = new ArrayList<>();
    int finished = ATTEMPTS / 10;
    ModelledMaster master =
        new ModelledMaster(ModelledMaster.stage(ATTEMPTS + finished, policy), state -> window::add);
    IntStream.range(0, ATTEMPTS)
        .forEach(worker -> master.attach("worker-" + worker, "node-" + worker % 500));
    Sinks.Many<Event> events = Sinks.unsafe().many().unicast().onBackpressureError();
    AtomicInteger judged = new AtomicInteger();
    var unused =
        events
            .asFlux()
            .transform(Speculation.over(master.state, Schedulers.immediate()))
            .subscribe(assessment -> judged.set(assessment.judgements().size()));
    SplittableRandom random = new SplittableRandom(1);
    List<Double> millis = new ArrayList<>();
    for (int second = 0; second < WARM_UP + TIMED; second++) {
      master.now += 1_000;
      for (Attempt attempt : master.job().attempts()) {
        int task = attempt.task().index();
        master.report(
            attempt,
            second == WARM_UP / 2 && task < finished
                ? AttemptReport.newBuilder().setResult(ByteString.EMPTY)
                : AttemptReport.newBuilder()
                    .setProgress(
                        attempt.progress()
                            + random.nextFloat(0.005f, 0.01f) / (task % 100 == 0 ? 10 : 1)));
      }
      master.tick();
      long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
      window.forEach(event -> events.tryEmitNext(event).orThrow());
      millis.add((ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / 1e6);
      window.clear();
    }
    if (judged.get() != ATTEMPTS) {
      throw new BenchFailure("the policy judged " + judged + " attempts, not " + ATTEMPTS);
    }
    return new Samples(millis.subList(WARM_UP, millis.size()));
  }
}

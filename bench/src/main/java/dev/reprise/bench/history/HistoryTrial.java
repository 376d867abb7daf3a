package dev.reprise.bench.history;

import static java.util.Objects.requireNonNull;

import dev.reprise.bench.report.Samples;
import dev.reprise.bench.support.BenchFailure;
import dev.reprise.proto.Summary;
import dev.reprise.recovery.Excerpt;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.recovery.debug.Explainer;
import dev.reprise.recovery.debug.Recording;
import dev.reprise.recovery.debug.Timelines;
import dev.reprise.recovery.source.HistorySource;
import dev.reprise.recovery.source.HistorySources;
import dev.reprise.recovery.source.Point;
import dev.reprise.state.Summaries;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.Function;

/** One step of the benchmark, in a JVM of its own. It prints only its figures. */
public final class HistoryTrial {
  enum Step {
    WRITE_JHIST,
    PARSE,
    REPLAY,

    JUMP
  }

  private static final Duration WARM_UP = Duration.ofSeconds(6);
  private static final int JUMPS = 1_000;
  private static final int CHARTS = 5;

  private HistoryTrial() {}

  static Path eventsIn(Path folder) {
    return folder.resolve(Excerpt.fileName(ScriptedJob.ID));
  }

  static Path jhistIn(Path folder) {
    return folder.resolve(ScriptedJob.ID + ".jhist");
  }

  /** The arguments are the step, the folder, how many tasks it must find there, and the runs. */
  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[1]);
    long tasks = Long.parseLong(args[2]);
    int runs = Integer.parseInt(args[3]);
    Callable<HistorySource> history =
        () -> HistorySources.ofFile(new LocalFolder(folder), Excerpt.fileName(ScriptedJob.ID));
    switch (Step.valueOf(args[0])) {
      case WRITE_JHIST -> StockHistory.write(history.call(), jhistIn(folder));
      case PARSE -> time(StockHistory.parserOf(jhistIn(folder)), tasks, runs);
      case REPLAY ->
          time(
              () -> tasksOf(Summaries.of(history.call().replay(Long.MAX_VALUE).state())),
              tasks,
              runs);

      case JUMP -> jump(history.call(), tasks);
    }
  }

  private static long tasksOf(Summary summary) {
    return summary.getJobs(0).getStages(0).getSucceeded();
  }

  /** Prints the seconds of the first reading, and then of so many after some more to warm up. */
  private static void time(Callable<Long> reading, long tasks, int runs) throws Exception {
    long warmAt = System.nanoTime() + WARM_UP.toNanos();
    System.out.println(secondsOf(reading, tasks));
    while (System.nanoTime() < warmAt) {
      check(reading.call(), tasks);
    }
    for (int run = 0; run < runs; run++) {
      System.gc();
      System.out.println(secondsOf(reading, tasks));
    }
  }

  private static double secondsOf(Callable<Long> reading, long tasks) throws Exception {
    long start = System.nanoTime();
    check(reading.call(), tasks);
    return millisSince(start) / 1_000;
  }

  /** Prints the seconds to open, then the median and longest milliseconds of each question. */
  private static void jump(HistorySource history, long tasks) throws IOException {
    long start = System.nanoTime();
    Recording recording = Recording.of(history);
    double opening = millisSince(start) / 1_000;
    Timelines.Window all = new Timelines.Window(0, Long.MAX_VALUE, 0, Integer.MAX_VALUE);
    System.out.println(
        opening
            + " "
            + ask(recording, JUMPS, at -> recording.momentAt(at, ""))
            + " "
            + ask(
                recording,
                CHARTS,
                at -> recording.jobAt(at, "").map(job -> Timelines.within(job, all)))
            + " "
            + ask(recording, CHARTS, at -> recording.jobAt(at, "").map(Explainer::explain)));
    check(tasksOf(recording.summaryAt(recording.lastPosition())), tasks);
  }

  /** At the end first, and then at random positions. No answer is left out as a warm-up. */
  private static String ask(Recording recording, int times, Function<Long, Object> question) {
    Random random = new Random(1);
    List<Double> millis = new ArrayList<>();
    for (int index = 0; index < times; index++) {
      long last = recording.lastPosition();
      Point point = new Point(Point.Kind.POSITION, index == 0 ? last : random.nextLong(last));
      long start = System.nanoTime();
      requireNonNull(question.apply(recording.positionOf(point, 0)));
      millis.add(millisSince(start));
    }
    return new Samples(millis).median() + " " + Collections.max(millis);
  }

  private static void check(long found, long tasks) {
    if (found != tasks) {
      throw new BenchFailure("expected " + tasks + " succeeded tasks, but found " + found);
    }
  }

  private static double millisSince(long nanos) {
    return (System.nanoTime() - nanos) / 1e6;
  }
}

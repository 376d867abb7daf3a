package dev.reprise.recovery.debug;

import static java.util.Objects.requireNonNull;

import dev.reprise.proto.debug.Timeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A job's attempts by slot, in no more bars than a screen can show. */
public final class Timelines {
  /** The times and slots to show, the last of each included. */
  public record Window(long from, long to, int firstSlot, int lastSlot) {}

  private record Look(
      int row, StageRecord stage, Timeline.Bar.Kind kind, boolean twin, boolean critical) {}

  private static final int MOST_SINGLE_BARS = 3_000;
  private static final int MOST_ROWS = 50;
  private static final int COLUMNS = 150;
  private static final int PATH_COLUMNS = 1_000;

  private Timelines() {}

  /** Every attempt as a bar of its own. */
  public static Timeline whole(JobView job) {
    return draw(job, new Window(0, Long.MAX_VALUE, 0, Integer.MAX_VALUE), Integer.MAX_VALUE);
  }

  public static Timeline within(JobView job, Window window) {
    return draw(job, window, MOST_SINGLE_BARS);
  }

  private static Timeline draw(JobView job, Window window, int mostBars) {
    Map<Slots.Slot, Integer> indexes = new HashMap<>();
    Timeline.Builder timeline = Timeline.newBuilder().addAllOutages(job.outages());
    for (Slots.Slot slot : job.record.slots.all()) {
      indexes.put(slot, indexes.size());
      timeline.addSlots(Timeline.Slot.newBuilder().setNode(slot.node).setNumber(slot.number));
    }
    List<Run> shown = new ArrayList<>();
    for (Run run : job.runs()) {
      int slot = requireNonNull(indexes.get(run.slot));
      if (run.startTime <= window.to()
          && job.endOf(run) >= window.from()
          && slot >= window.firstSlot()
          && slot <= window.lastSlot()) {
        shown.add(run);
      }
    }
    List<CriticalPath.Step> path = CriticalPath.of(job);
    Set<Run> critical = new HashSet<>();
    path.forEach(step -> critical.add(step.run()));

    boolean merges = shown.size() > mostBars;
    long span = Math.min(window.to(), job.endTime()) - Math.max(window.from(), job.submitTime());
    int slots = Math.min(window.lastSlot(), indexes.size() - 1) - window.firstSlot() + 1;
    int perRow = merges ? (slots + MOST_ROWS - 1) / MOST_ROWS : 1;
    Map<Look, Timeline.Bar.Builder> open = new HashMap<>();
    List<Timeline.Bar.Builder> bars = new ArrayList<>();
    for (Run run : shown) {
      int slot = requireNonNull(indexes.get(run.slot));
      Look look =
          new Look(
              slot - (slot - window.firstSlot()) % perRow,
              run.stage,
              Timeline.Bar.Kind.valueOf(job.outcomeOf(run).name()),
              run.isTwin(),
              critical.contains(run));
      Timeline.Bar.Builder bar = open.get(look);
      if (!merges || bar == null || run.startTime > bar.getTo() + span / COLUMNS) {
        bar = begin(look, run);
        open.put(look, bar);
        bars.add(bar);
      }
      bar.setTo(Math.max(bar.getTo(), job.endOf(run))).setAttempts(bar.getAttempts() + 1);
    }
    bars.forEach(timeline::addBars);
    addPath(timeline, path, window, path.size() > mostBars ? span / PATH_COLUMNS : 0);
    return timeline.setSlotsPerRow(perRow).build();
  }

  private static Timeline.Bar.Builder begin(Look look, Run run) {
    return Timeline.Bar.newBuilder()
        .setSlot(look.row())
        .setFrom(run.startTime)
        .setKind(look.kind())
        .setTwin(look.twin())
        .setCritical(look.critical())
        .setAttempt(run.id())
        .setWorker(run.worker.id);
  }

  /** Steps shorter than the grain are drawn together, as the longest of them. */
  private static void addPath(
      Timeline.Builder timeline, List<CriticalPath.Step> path, Window window, long grain) {
    CriticalPath.Step longest = null;
    long from = 0;
    for (CriticalPath.Step step : path) {
      if (step.to() < window.from() || step.from() > window.to()) {
        continue;
      }
      from = longest == null ? step.from() : from;
      longest = longest == null || step.millis() > longest.millis() ? step : longest;
      if (step.to() - from >= grain) {
        timeline.addPath(longest.toMessage().toBuilder().setFrom(from).setTo(step.to()));
        longest = null;
      }
    }
  }
}

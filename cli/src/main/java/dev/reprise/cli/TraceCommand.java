package dev.reprise.cli;

import com.google.gson.JsonObject;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.debug.PathStep;
import dev.reprise.proto.debug.Timeline;
import dev.reprise.recovery.debug.JobView;
import dev.reprise.recovery.debug.Timelines;
import dev.reprise.recovery.debug.Words;
import dev.reprise.state.Events;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Chrome's trace format has processes and threads, which here are nodes and their slots. */
@Command(name = "trace", description = "Prints a job as Chrome trace JSON, for Perfetto.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class TraceCommand implements Callable<Integer> {
  private record Track(int process, int thread) {}

  private static final Track PATH = new Track(1, 1);
  private static final Track MASTER = new Track(1, 2);

  @Mixin private HistoryArgument history;

  @Option(names = "--job", paramLabel = "ID", description = JobChoice.HELP)
  private String id = "";

  private StandardOutput out;
  private long origin;
  private String separator = "";

  @Override
  public Integer call() throws IOException {
    JobView job = JobChoice.in(history.open(), id);
    Timeline timeline = Timelines.whole(job);
    origin = job.submitTime();
    try (StandardOutput opened = new StandardOutput()) {
      out = opened;
      out.line("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[");
      printJob(job, timeline);
      List<Track> tracks = printTracks(timeline);
      for (Timeline.Bar bar : timeline.getBarsList()) {
        printAttempt(bar, tracks.get(bar.getSlot()));
      }
      out.line("]}");
    }
    job.limits().forEach(System.err::println);
    return 0;
  }

  private void printJob(JobView job, Timeline timeline) throws IOException {
    name("process_name", PATH, job.id());
    name("thread_name", PATH, "critical path");
    name("thread_name", MASTER, "master");
    for (PathStep step : timeline.getPathList()) {
      JsonObject details = new JsonObject();
      if (step.hasAttempt()) {
        details.addProperty("attempt", Events.describe(step.getAttempt()));
      }
      span(PATH, "path", Words.of(step.getPhase()), step.getFrom(), step.getTo(), details);
    }
    for (Timeline.Outage outage : timeline.getOutagesList()) {
      String what = outage.getRestart() ? "outage" : "stall";
      span(MASTER, "master", what, outage.getFrom(), outage.getTo(), new JsonObject());
    }
  }

  private List<Track> printTracks(Timeline timeline) throws IOException {
    Map<String, Integer> processes = new HashMap<>();
    List<Track> tracks = new ArrayList<>();
    for (Timeline.Slot slot : timeline.getSlotsList()) {
      int next = PATH.process() + processes.size() + 1;
      Track track =
          new Track(
              processes.computeIfAbsent(slot.getNode(), node -> next),
              MASTER.thread() + tracks.size() + 1);
      if (track.process() == next) {
        name("process_name", track, slot.getNode());
      }
      name("thread_name", track, "slot " + slot.getNumber());
      tracks.add(track);
    }
    return tracks;
  }

  private void printAttempt(Timeline.Bar bar, Track track) throws IOException {
    JsonObject details = new JsonObject();
    details.addProperty("outcome", Words.of(bar.getKind()));
    details.addProperty("worker", bar.getWorker());
    details.addProperty("twin", bar.getTwin());
    details.addProperty("critical", bar.getCritical());
    AttemptId attempt = bar.getAttempt();
    span(track, attempt.getStage(), Events.describe(attempt), bar.getFrom(), bar.getTo(), details);
  }

  private void name(String what, Track track, String name) throws IOException {
    JsonObject details = new JsonObject();
    details.addProperty("name", name);
    print(event("M", track, what, details));
  }

  private void span(
      Track track, String category, String name, long from, long to, JsonObject details)
      throws IOException {
    JsonObject event = event("X", track, name, details);
    event.addProperty("cat", category);
    event.addProperty("ts", TimeUnit.MILLISECONDS.toMicros(from - origin));
    event.addProperty("dur", TimeUnit.MILLISECONDS.toMicros(to - from));
    print(event);
  }

  private static JsonObject event(String phase, Track track, String name, JsonObject details) {
    JsonObject event = new JsonObject();
    event.addProperty("ph", phase);
    event.addProperty("name", name);
    event.addProperty("pid", track.process());
    event.addProperty("tid", track.thread());
    event.add("args", details);
    return event;
  }

  private void print(JsonObject event) throws IOException {
    out.line(separator + Terminal.escaped(event.toString()));
    separator = ",";
  }
}

package dev.reprise.engine.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import dev.reprise.engine.rest.Call;
import dev.reprise.engine.rest.ProblemException;
import dev.reprise.engine.rest.Route;
import dev.reprise.proto.debug.Explanation;
import dev.reprise.proto.debug.Finding;
import dev.reprise.proto.debug.Moment;
import dev.reprise.proto.debug.Story;
import dev.reprise.proto.debug.Timeline;
import dev.reprise.recovery.debug.Explainer;
import dev.reprise.recovery.debug.JobView;
import dev.reprise.recovery.debug.Recording;
import dev.reprise.recovery.debug.Stories;
import dev.reprise.recovery.debug.Timelines;
import dev.reprise.recovery.source.HistorySource;
import dev.reprise.recovery.source.Point;
import dev.reprise.recovery.source.Subject;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import reactor.core.publisher.Mono;

/**
 * The page and the answers that it asks for. All its URLs are relative, so it works below any
 * prefix. The history is not read until somebody looks.
 */
public final class Page {
  /** Fetches the end of what an attempt logged. */
  public interface Logs {
    Logs NONE = attempt -> "";

    /** Empty if there is nothing within reach. */
    String of(Story attempt) throws IOException;
  }

  static final int LOG_BYTES = 64 << 10;

  private static final String LIBRARY = "/META-INF/resources/webjars/echarts/5.3.1/dist/";
  private static final String TEXT = "text/plain; charset=utf-8";
  private static final String SCRIPT = "text/javascript; charset=utf-8";
  private static final Map<String, String> FILES =
      Map.of(
          "page.css", "text/css; charset=utf-8",
          "page.js", SCRIPT,
          "panels.js", SCRIPT,
          "timeline.js", SCRIPT,
          "stages.js", SCRIPT,
          "text.js", SCRIPT);

  /** A second guard, behind the scripts' own use of text nodes alone. */
  private static final String CONTENT_POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
          + " img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

  private final KeptRecording recording;
  private final Logs logs;

  /** {@code mostTasks} bounds the heap that looking may take. */
  public Page(HistorySource history, long mostTasks, Logs logs) {
    this.recording = new KeptRecording(history, mostTasks);
    this.logs = logs;
  }

  /** Reads the history now, so that a fault in it shows before anybody looks. */
  public void load() throws IOException {
    var unused = recording.ask(true, Recording::lastPosition);
  }

  /**
   * The routes below a path that ends in a slash.
   *
   * @param isPrivate whether the path is a secret, so that those who know it may see logs and stack
   *     traces without the token
   */
  public List<Route> routes(String prefix, boolean isPrivate) {
    Map<String, Route.Handler> handlers = new HashMap<>();
    handlers.put("", call -> file(call, "index.html", "text/html; charset=utf-8"));
    FILES.forEach((name, type) -> handlers.put(name, call -> file(call, name, type)));
    handlers.put("echarts.min.js", call -> file(call, LIBRARY + "echarts.min.js", SCRIPT));
    handlers.put("data/moment", call -> answer(call, isPrivate, moment(call)));
    handlers.put("data/timeline", call -> answer(call, isPrivate, timeline(call)));
    handlers.put(
        "data/explanation", call -> answer(call, isPrivate, ask(call, Explainer::explain)));
    handlers.put("data/story", call -> answer(call, isPrivate, story(call)));
    handlers.put("data/log", call -> log(call, isPrivate));
    return handlers.entrySet().stream()
        .map(
            entry ->
                new Route(
                    "GET", prefix + entry.getKey(), Route.Audience.VIEWERS, null, entry.getValue()))
        .toList();
  }

  private static Mono<Void> file(Call call, String name, String type) throws IOException {
    try (InputStream file = requireNonNull(Page.class.getResourceAsStream(name), name)) {
      return call.withHeader("Content-Security-Policy", CONTENT_POLICY)
          .withHeader("Referrer-Policy", "no-referrer")
          .answer(200, type, file.readAllBytes());
    }
  }

  private static Mono<Void> answer(Call call, boolean isPrivate, Message message)
      throws IOException {
    if (!isPrivate) {
      return call.answer(200, call.isOwner() ? message : withoutTraces(message));
    }
    String json =
        JsonFormat.printer()
            .alwaysPrintFieldsWithNoPresence()
            .omittingInsignificantWhitespace()
            .print(message);
    return call.answer(200, "application/json", json.getBytes(UTF_8));
  }

  /** The read-only view keeps only the first line of a reason, wherever one is quoted. */
  private static Message withoutTraces(Message message) {
    if (message instanceof Explanation explanation) {
      Explanation.Builder shown = explanation.toBuilder();
      shown.getFindingsBuilderList().forEach(Finding.Builder::clearDiagnostics);
      return shown.build();
    }
    if (message instanceof Story story) {
      Story.Builder shown = story.toBuilder();
      shown
          .getLinesBuilderList()
          .forEach(line -> line.setText(line.getText().lines().findFirst().orElse("")));
      return shown.build();
    }
    return message;
  }

  private Moment moment(Call call) throws IOException {
    Point point = call.text("at").isEmpty() ? Point.END : parse(call.text("at"), Point::parse);
    long from = position(call);
    return recording.ask(
        point.equals(Point.END),
        opened -> opened.momentAt(opened.positionOf(point, from), call.text("job")));
  }

  private Timeline timeline(Call call) throws IOException {
    Timelines.Window window =
        new Timelines.Window(
            call.number("from", 0, 0, Long.MAX_VALUE),
            call.number("to", Long.MAX_VALUE, 0, Long.MAX_VALUE),
            (int) call.number("firstSlot", 0, 0, Integer.MAX_VALUE),
            (int) call.number("lastSlot", Integer.MAX_VALUE, 0, Integer.MAX_VALUE));
    return ask(call, job -> Timelines.within(job, window));
  }

  private Story story(Call call) throws IOException {
    Subject subject = parse(call.text("subject"), Subject::parse);
    return ask(call, job -> Stories.of(job, subject))
        .orElseThrow(() -> new ProblemException(404, "there is no " + subject.describe() + " yet"));
  }

  private Mono<Void> log(Call call, boolean isPrivate) throws IOException {
    if (!isPrivate && !call.isOwner()) {
      throw new ProblemException(403, "the read-only view shows no logs");
    }
    Story story = story(call);
    return call.answer(200, TEXT, (story.hasAttempt() ? logs.of(story) : "").getBytes(UTF_8));
  }

  private <T> T ask(Call call, Function<JobView, T> question) throws IOException {
    long position = position(call);
    return recording
        .ask(
            false,
            opened ->
                opened
                    .jobAt(Math.min(position, opened.lastPosition()), call.text("job"))
                    .map(question))
        .orElseThrow(() -> new ProblemException(404, "there is no such job at that position"));
  }

  private static long position(Call call) throws ProblemException {
    return call.number("position", Long.MAX_VALUE, 0, Long.MAX_VALUE);
  }

  private static <T> T parse(String text, Function<String, T> parser) throws ProblemException {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new ProblemException(400, String.valueOf(e.getMessage()));
    }
  }
}

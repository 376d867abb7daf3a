package dev.reprise.engine.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.Message;
import dev.reprise.engine.rest.Call;
import dev.reprise.engine.rest.Http;
import dev.reprise.engine.rest.RestClient;
import dev.reprise.engine.rest.Route;
import dev.reprise.proto.debug.Explanation;
import dev.reprise.proto.debug.Finding;
import dev.reprise.proto.debug.Story;
import dev.reprise.recovery.debug.Recording;
import dev.reprise.recovery.debug.Words;
import dev.reprise.recovery.source.HistorySource;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import reactor.core.publisher.Mono;

/**
 * The page, as routes. All its URLs are relative, so it works below any prefix. A history is not
 * read until somebody looks.
 */
public final class Page {
  /** Fetches the end of what an attempt logged. */
  public interface Logs {
    Logs NONE = attempt -> "";

    /** Empty if there is nothing within reach. */
    String of(Story attempt) throws IOException;
  }

  interface Answers {
    Message to(Question question, Call call) throws IOException;
  }

  private static final String LIBRARY = "/META-INF/resources/webjars/echarts/5.3.1/dist/";
  private static final String SCRIPT = "text/javascript; charset=utf-8";
  private static final List<String> SCRIPTS =
      List.of("page.js", "panels.js", "stages.js", "text.js", "timeline.js");

  /** A second guard, behind the scripts' own use of text nodes alone. */
  private static final String CONTENT_POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
          + " img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

  private final Answers answers;

  Page(Answers answers) {
    this.answers = answers;
  }

  /** Reads the history at once, so that a fault in it shows before anybody looks. */
  public static Page of(HistorySource history, Logs logs) throws IOException {
    KeptRecording recording = new KeptRecording(history, Long.MAX_VALUE);
    var unused = recording.ask(false, Recording::lastPosition);
    return new Page(new RecordedAnswers(recording, logs));
  }

  /** Passes each question on to a session, with the token that a browser cannot send. */
  public static Page of(RestClient session) {
    return new Page(
        (question, call) -> {
          String query =
              Question.PARAMETERS.stream()
                  .map(name -> name + "=" + URLEncoder.encode(call.text(name), UTF_8))
                  .collect(Collectors.joining("&", "?", ""));
          synchronized (session) {
            return session.get(question.path() + query, question.emptyAnswer.getParserForType());
          }
        });
  }

  /** Without the token, they show no logs and no stack traces. The prefix may be empty. */
  public List<Route> routes(String prefix) {
    return routes(
        prefix,
        question -> question == Question.LOG ? Route.Audience.OWNER : Route.Audience.VIEWERS,
        (call, answer) -> call.answer(200, call.isOwner() ? answer : withoutTraces(answer)));
  }

  /** Below a path that is itself the secret, so that those who know it see everything. */
  List<Route> privateRoutes(String secretPath) {
    return routes(
        secretPath,
        question -> Route.Audience.VIEWERS,
        (call, answer) -> call.answer(200, "application/json", Call.json(answer).getBytes(UTF_8)));
  }

  private List<Route> routes(
      String prefix,
      Function<Question, Route.Audience> audience,
      BiFunction<Call, Message, Mono<Void>> send) {
    List<Route> routes = new ArrayList<>();
    if (!prefix.isEmpty()) {
      routes.add(toLastSlash(prefix));
    }
    routes.add(file(prefix + "/", "index.html", "text/html; charset=utf-8"));
    routes.add(file(prefix + "/page.css", "page.css", "text/css; charset=utf-8"));
    routes.add(file(prefix + "/echarts.min.js", LIBRARY + "echarts.min.js", SCRIPT));
    SCRIPTS.forEach(name -> routes.add(file(prefix + "/" + name, name, SCRIPT)));
    for (Question question : Question.values()) {
      routes.add(
          new Route(
              "GET",
              prefix + Http.API + question.path(),
              audience.apply(question),
              null,
              call -> send.apply(call, answers.to(question, call))));
    }
    return routes;
  }

  /** The page's relative URLs need it, and people and terminals leave it out. */
  private static Route toLastSlash(String prefix) {
    String relative = prefix.substring(prefix.lastIndexOf('/') + 1) + "/";
    return new Route(
        "GET",
        prefix,
        Route.Audience.VIEWERS,
        null,
        call -> call.withHeader("Location", relative).answer(302));
  }

  private static Route file(String path, String resource, String type) {
    return new Route(
        "GET",
        path,
        Route.Audience.VIEWERS,
        null,
        call -> {
          try (InputStream file =
              requireNonNull(Page.class.getResourceAsStream(resource), resource)) {
            return call.withHeader("Content-Security-Policy", CONTENT_POLICY)
                .withHeader("Referrer-Policy", "no-referrer")
                .answer(200, type, file.readAllBytes());
          }
        });
  }

  /** The read-only view keeps only the first line of a reason, wherever one is quoted. */
  private static Message withoutTraces(Message message) {
    if (message instanceof Explanation explanation) {
      Explanation.Builder shown = explanation.toBuilder();
      for (Finding.Builder finding : shown.getFindingsBuilderList()) {
        finding.setDetail(Words.withoutCauses(finding.getDetail())).clearDiagnostics();
      }
      return shown.build();
    }
    if (message instanceof Story story) {
      Story.Builder shown = story.toBuilder();
      for (Story.Line.Builder line : shown.getLinesBuilderList()) {
        line.setText(line.getText().lines().findFirst().orElse(""));
      }
      return shown.build();
    }
    return message;
  }
}

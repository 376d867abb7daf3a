package dev.reprise.engine.page;

import com.google.protobuf.Message;
import dev.reprise.engine.rest.Call;
import dev.reprise.engine.rest.ProblemException;
import dev.reprise.proto.debug.LogEnd;
import dev.reprise.proto.debug.Moment;
import dev.reprise.proto.debug.Story;
import dev.reprise.proto.debug.Timeline;
import dev.reprise.recovery.debug.Explainer;
import dev.reprise.recovery.debug.JobView;
import dev.reprise.recovery.debug.Stories;
import dev.reprise.recovery.debug.Timelines;
import dev.reprise.recovery.source.Point;
import dev.reprise.recovery.source.Subject;
import java.io.IOException;
import java.util.function.Function;

/** Answers the page from a history. */
record RecordedAnswers(KeptRecording recording, Page.Logs logs) implements Page.Answers {
  @Override
  public Message to(Question question, Call call) throws IOException {
    return switch (question) {
      case MOMENT -> moment(call);
      case TIMELINE -> timeline(call);
      case EXPLANATION -> ask(call, Explainer::explain);
      case STORY -> story(call);
      case LOG -> {
        Story story = story(call);
        yield LogEnd.newBuilder().setText(story.hasAttempt() ? logs.of(story) : "").build();
      }
    };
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

  private <T> T ask(Call call, Function<JobView, T> question) throws IOException {
    long position = position(call);
    return recording
        .ask(
            position == Long.MAX_VALUE,
            opened -> opened.jobAt(position, call.text("job")).map(question))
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

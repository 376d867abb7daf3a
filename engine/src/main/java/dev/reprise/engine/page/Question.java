package dev.reprise.engine.page;

import com.google.protobuf.Message;
import dev.reprise.proto.debug.Explanation;
import dev.reprise.proto.debug.LogEnd;
import dev.reprise.proto.debug.Moment;
import dev.reprise.proto.debug.Story;
import dev.reprise.proto.debug.Timeline;
import java.util.List;
import java.util.Locale;

/** What the page asks. */
enum Question {
  MOMENT(Moment.getDefaultInstance()),
  TIMELINE(Timeline.getDefaultInstance()),
  EXPLANATION(Explanation.getDefaultInstance()),
  STORY(Story.getDefaultInstance()),
  LOG(LogEnd.getDefaultInstance());

  static final List<String> PARAMETERS =
      List.of("at", "position", "job", "from", "to", "firstSlot", "lastSlot", "subject");

  @SuppressWarnings("ImmutableEnumChecker") // Every message is immutable.
  final Message emptyAnswer;

  Question(Message emptyAnswer) {
    this.emptyAnswer = emptyAnswer;
  }

  /** Below that of the API. */
  String path() {
    return "/page/" + name().toLowerCase(Locale.ROOT);
  }
}

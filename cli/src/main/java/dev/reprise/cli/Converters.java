package dev.reprise.cli;

import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.reprise.mapreduce.Names;
import dev.reprise.proto.Event;
import dev.reprise.recovery.source.Point;
import dev.reprise.recovery.source.Subject;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskID;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of the debugger's options. */
final class Converters {
  static final String POINTS =
      "A position (120), a time (2027-01-02T03:04:05Z), or the time since the first event (1m30s).";

  private Converters() {}

  private static <T> T parse(String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new TypeConversionException(e.getMessage());
    }
  }

  static final class ToPoint implements ITypeConverter<Point> {
    @Override
    public Point convert(String text) {
      Point point = parse(text, Point::parse);
      if (point.isStep()) {
        throw new TypeConversionException(
            "'" + text + "' is a step; a position or a time has no sign and cannot be negative");
      }
      return point;
    }
  }

  static final class ToTask implements ITypeConverter<Subject> {
    @Override
    public Subject convert(String text) {
      Subject named = parse(text, Converters::subjectOf);
      return new Subject(named.job(), named.stage(), named.task(), OptionalInt.empty());
    }
  }

  static final class ToAttempt implements ITypeConverter<Subject> {
    @Override
    public Subject convert(String text) {
      Subject named = parse(text, Converters::subjectOf);
      if (named.attempt().isEmpty()) {
        throw new TypeConversionException(
            "'" + text + "' is a task; an attempt has a number too, as in map/3/0");
      }
      return named;
    }
  }

  private static Subject subjectOf(String text) {
    if (text.matches("attempt_\\w+")) {
      return Subject.of(Names.fromHadoop(TaskAttemptID.forName(text)));
    }
    if (text.matches("task_\\w+")) {
      TaskID task = TaskID.forName(text);
      return new Subject(
          task.getJobID().toString(),
          Names.stageOf(task.getTaskType()),
          task.getId(),
          OptionalInt.empty());
    }
    return Subject.parse(text);
  }

  /** Takes {@code attemptFailed}, {@code attempt_failed} or {@code ATTEMPT-FAILED}. */
  static final class ToKind implements ITypeConverter<Event.KindCase> {
    @Override
    public Event.KindCase convert(String text) {
      List<FieldDescriptor> kinds = Event.getDescriptor().getRealOneofs().get(0).getFields();
      return kinds.stream()
          .filter(kind -> kind.getJsonName().equalsIgnoreCase(text.replaceAll("[-_ ]", "")))
          .findFirst()
          .map(kind -> Event.KindCase.forNumber(kind.getNumber()))
          .orElseThrow(
              () ->
                  new TypeConversionException(
                      "'"
                          + text
                          + "' is not one of "
                          + kinds.stream()
                              .map(FieldDescriptor::getJsonName)
                              .sorted()
                              .collect(Collectors.joining(", "))));
    }
  }
}

package dev.reprise.engine.rest;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.reprise.proto.JobFile;
import java.util.List;

/** What is shown without the token. It goes by type, so that a new payload is hidden as well. */
final class ReadOnlyView {
  private ReadOnlyView() {}

  /** Drops all bytes and files, and of a reason the later lines, which may quote a log. */
  static Message of(Message message) {
    Message.Builder shown = message.toBuilder();
    message
        .getAllFields()
        .forEach(
            (field, value) -> {
              if (isHidden(field)) {
                shown.clearField(field);
              } else if (value instanceof Message part) {
                shown.setField(field, of(part));
              } else if (value instanceof String text && field.getName().equals("reason")) {
                shown.setField(field, text.lines().findFirst().orElse(""));
              } else if (value instanceof List<?> parts && isMessage(field)) {
                shown.setField(field, parts.stream().map(part -> of((Message) part)).toList());
              }
            });
    return shown.build();
  }

  private static boolean isHidden(FieldDescriptor field) {
    return field.getJavaType() == FieldDescriptor.JavaType.BYTE_STRING
        || (isMessage(field) && field.getMessageType().equals(JobFile.getDescriptor()));
  }

  private static boolean isMessage(FieldDescriptor field) {
    return field.getJavaType() == FieldDescriptor.JavaType.MESSAGE;
  }
}

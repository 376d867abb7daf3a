package dev.reprise.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.MessageOrBuilder;
import com.google.protobuf.util.JsonFormat;
import java.io.BufferedWriter;
import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;

/**
 * Results in UTF-8, whatever the locale. A reader that goes away, as {@code head} does, is no
 * error.
 */
final class StandardOutput implements Closeable {
  private final Writer out =
      new BufferedWriter(
          new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8), 1 << 16);
  private boolean isRead = true;

  boolean isRead() {
    return isRead;
  }

  /** With every field, zeros and empty lists included. */
  void json(MessageOrBuilder message) throws IOException {
    line(Terminal.escaped(JsonFormat.printer().alwaysPrintFieldsWithNoPresence().print(message)));
  }

  void line(String text) throws IOException {
    try {
      out.append(text).append('\n');
    } catch (IOException e) {
      noteOrThrow(e);
    }
  }

  @Override
  public void close() throws IOException {
    flush();
  }

  void flush() throws IOException {
    try {
      out.flush();
    } catch (IOException e) {
      noteOrThrow(e);
    }
  }

  private void noteOrThrow(IOException error) throws IOException {
    isRead = false;
    if (!"Broken pipe".equals(error.getMessage())) {
      throw error;
    }
  }
}

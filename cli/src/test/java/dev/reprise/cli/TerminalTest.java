package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.util.JsonFormat;
import dev.reprise.proto.api.LogFile;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class TerminalTest {
  private static final String STEERING = "a\u001b[2J\u009b\r\u007f" + (char) 0x202e + "b";

  @Test
  void textKeepsItsLinesAndLosesItsControlCharacters() {
    assertThat(Terminal.printable(STEERING + "\r\n\tgrüß")).isEqualTo("a?[2J????b\n\tgrüß");
  }

  @Test
  void aCellStaysInItsRow() {
    assertThat(Terminal.table(List.of(List.of("ID", "NAME"), List.of("one\ntwo", STEERING))))
        .containsExactly("ID       NAME", "one?two  a?[2J????b");
  }

  @Test
  void jsonEscapesThemAndLosesNothing() throws IOException {
    String json = Terminal.json(LogFile.newBuilder().setText(STEERING).build());
    LogFile.Builder read = LogFile.newBuilder();
    JsonFormat.parser().merge(json, read);

    assertThat(json).matches("\\p{Print}+");
    assertThat(read.getText()).isEqualTo(STEERING);
  }
}

package dev.reprise.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.reprise.proto.AttemptId;
import java.nio.ByteBuffer;

/** The keys of one job's rows. All begin with its id and a slash, which no id holds. */
record JobKeys(String job) {
  static JobKeys of(byte[] key) {
    String text = new String(key, UTF_8);
    return new JobKeys(text.substring(0, text.indexOf('/')));
  }

  byte[] first() {
    return (job + '/').getBytes(UTF_8);
  }

  byte[] afterLast() {
    return (job + (char) ('/' + 1)).getBytes(UTF_8);
  }

  ByteString head() {
    return table('h');
  }

  ByteString attempts() {
    return table('a');
  }

  ByteString attempts(int stage) {
    return row(attempts(), ByteBuffer.allocate(4).putInt(stage));
  }

  ByteString attempt(int stage, AttemptId id) {
    return row(
        attempts(stage),
        ByteBuffer.allocate(9)
            .putInt(id.getTask())
            .putInt(id.getNumber())
            .put((byte) (id.getCleanup() ? 1 : 0)));
  }

  ByteString successes() {
    return table('s');
  }

  ByteString success(int stage, int task) {
    return row(successes(), ByteBuffer.allocate(8).putInt(stage).putInt(task));
  }

  ByteString exceptions() {
    return table('x');
  }

  ByteString exception(long position) {
    return row(exceptions(), ByteBuffer.allocate(8).putLong(position));
  }

  private ByteString table(char letter) {
    return ByteString.copyFromUtf8(job + '/' + letter);
  }

  private static ByteString row(ByteString table, ByteBuffer rest) {
    return table.concat(ByteString.copyFrom(rest.flip()));
  }
}

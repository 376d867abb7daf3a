package dev.reprise.recovery;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptProgressed;
import dev.reprise.proto.AttemptStarted;
import dev.reprise.proto.AttemptSucceeded;
import dev.reprise.proto.CommitGranted;
import dev.reprise.proto.CounterValues;
import dev.reprise.proto.Event;
import dev.reprise.proto.TaskSucceeded;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Packs a batch, so that it spells out each name and attempt once. The events that every task has
 * become rows of numbers, and the others stay protobuf. {@link EventUnpacker} is its mirror, and
 * docs/journal.md has the layout.
 */
final class EventPacker {
  /** Stands in place of a kind, for an event that is stored as protobuf. */
  static final int WHOLE = 0;

  private final CodedOutputStream out;
  private final Map<String, Integer> texts = new HashMap<>();
  private final Map<ByteString, Integer> results = new HashMap<>();
  private final Map<AttemptId, Integer> attempts = new HashMap<>();
  private final Map<CounterValues, Integer> counterIds = new HashMap<>();
  private long position;
  private long time;

  private EventPacker(CodedOutputStream out) {
    this.out = out;
  }

  static ByteString pack(List<Event> events) throws IOException {
    ByteString.Output bytes = ByteString.newOutput();
    EventPacker packer = new EventPacker(CodedOutputStream.newInstance(bytes));
    for (Event event : events) {
      packer.write(event);
    }
    packer.out.flush();
    return bytes.toByteString();
  }

  private void write(Event event) throws IOException {
    switch (event.getKindCase()) {
      case ATTEMPT_STARTED -> writeStart(event, event.getAttemptStarted());
      case ATTEMPT_PROGRESSED -> writeProgress(event, event.getAttemptProgressed());
      case COMMIT_GRANTED -> writeGrant(event, event.getCommitGranted());
      case ATTEMPT_SUCCEEDED -> writeSuccess(event, event.getAttemptSucceeded());
      case TASK_SUCCEEDED -> writeOutput(event, event.getTaskSucceeded());
      default -> writeWhole(event);
    }
    position = event.getPosition();
    time = event.getTime();
  }

  private void writeWhole(Event event) throws IOException {
    out.writeUInt32NoTag(WHOLE);
    out.writeMessageNoTag(event);
  }

  private void writeStart(Event event, AttemptStarted start) throws IOException {
    if (start.hasEstimate()) {
      writeWhole(event);
      return;
    }
    beginRow(event, start.getAttempt());
    writeText(start.getWorker());
    writeText(start.getNode());
    out.writeEnumNoTag(start.getReasonValue());
    out.writeEnumNoTag(start.getLocalityValue());
  }

  private void writeProgress(Event event, AttemptProgressed progress) throws IOException {
    beginRow(event, progress.getAttempt());
    out.writeUInt64NoTag(progress.getBeats());
    out.writeFloatNoTag(progress.getProgress());
    writeText(progress.getStatus());
    out.writeUInt64NoTag(progress.getSize());
    writeCounters(progress.hasCounters(), progress.getCounters());
  }

  private void writeGrant(Event event, CommitGranted grant) throws IOException {
    beginRow(event, grant.getAttempt());
    out.writeUInt64NoTag(grant.getLeaseMillis());
  }

  private void writeSuccess(Event event, AttemptSucceeded success) throws IOException {
    beginRow(event, success.getAttempt());
    writeText(success.getStatus());
    out.writeUInt64NoTag(success.getSize());
    writeCounters(success.hasCounters(), success.getCounters());
  }

  private void writeOutput(Event event, TaskSucceeded output) throws IOException {
    beginRow(event, output.getAttempt());
    writeText(output.getNode());
    if (writeIndex(results, output.getResult())) {
      out.writeBytesNoTag(output.getResult());
    }
  }

  private void beginRow(Event event, AttemptId attempt) throws IOException {
    out.writeUInt32NoTag(event.getKindCase().getNumber());
    out.writeUInt64NoTag(event.getPosition() - position);
    out.writeUInt64NoTag(event.getTime() - time);
    if (writeIndex(attempts, attempt)) {
      writeText(attempt.getJob());
      writeText(attempt.getStage());
      out.writeUInt32NoTag(attempt.getTask());
      out.writeUInt32NoTag(attempt.getNumber());
      out.writeBoolNoTag(attempt.getCleanup());
    }
  }

  private void writeCounters(boolean present, CounterValues counters) throws IOException {
    out.writeBoolNoTag(present);
    if (present) {
      CounterValues ids = counters.toBuilder().clearValues().build();
      if (writeIndex(counterIds, ids)) {
        out.writeMessageNoTag(ids);
      }
      out.writeMessageNoTag(counters.toBuilder().clearIds().build());
    }
  }

  private void writeText(String text) throws IOException {
    if (writeIndex(texts, text)) {
      out.writeStringNoTag(text);
    }
  }

  /** Returns whether the value is new to the table, and so has to follow. */
  private <T> boolean writeIndex(Map<T, Integer> table, T value) throws IOException {
    int next = table.size();
    Integer known = table.putIfAbsent(value, next);
    out.writeUInt32NoTag(known == null ? next : known);
    return known == null;
  }
}

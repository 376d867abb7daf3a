package dev.reprise.recovery;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.ExtensionRegistryLite;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptProgressed;
import dev.reprise.proto.AttemptStarted;
import dev.reprise.proto.AttemptSucceeded;
import dev.reprise.proto.CommitGranted;
import dev.reprise.proto.CounterValues;
import dev.reprise.proto.Event;
import dev.reprise.proto.TaskSucceeded;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reads what {@link EventPacker} wrote. The events share their names and attempts' ids. */
final class EventUnpacker {
  private static final ExtensionRegistryLite NONE = ExtensionRegistryLite.getEmptyRegistry();

  private final CodedInputStream in;
  private final boolean skipsCounters;
  private final List<String> texts = new ArrayList<>();
  private final List<ByteString> results = new ArrayList<>();
  private final List<AttemptId> attempts = new ArrayList<>();
  private final List<CounterValues> counterIds = new ArrayList<>();

  // Used again and again, since a builder is larger than what it builds.
  private final Event.Builder row = Event.newBuilder();
  private final AttemptId.Builder attempt = AttemptId.newBuilder();
  private final AttemptStarted.Builder start = AttemptStarted.newBuilder();
  private final AttemptProgressed.Builder progress = AttemptProgressed.newBuilder();
  private final CommitGranted.Builder grant = CommitGranted.newBuilder();
  private final AttemptSucceeded.Builder success = AttemptSucceeded.newBuilder();
  private final TaskSucceeded.Builder output = TaskSucceeded.newBuilder();

  EventUnpacker(ByteString packed, boolean skipsCounters) {
    this.skipsCounters = skipsCounters;
    in = packed.newCodedInput();
  }

  boolean hasNext() throws IOException {
    return !in.isAtEnd();
  }

  Event next() throws IOException {
    int kind = in.readUInt32();
    if (kind == EventPacker.WHOLE) {
      Event whole = in.readMessage(Event.parser(), NONE);
      row.setPosition(whole.getPosition()).setTime(whole.getTime());
      return whole;
    }
    row.setPosition(row.getPosition() + in.readUInt64()).setTime(row.getTime() + in.readUInt64());
    AttemptId id = readAttempt();
    switch (kind) {
      case Event.ATTEMPT_STARTED_FIELD_NUMBER -> row.setAttemptStarted(readStart(id));
      case Event.ATTEMPT_PROGRESSED_FIELD_NUMBER -> row.setAttemptProgressed(readProgress(id));
      case Event.COMMIT_GRANTED_FIELD_NUMBER -> row.setCommitGranted(readGrant(id));
      case Event.ATTEMPT_SUCCEEDED_FIELD_NUMBER -> row.setAttemptSucceeded(readSuccess(id));
      case Event.TASK_SUCCEEDED_FIELD_NUMBER -> row.setTaskSucceeded(readOutput(id));
      default -> throw new InvalidProtocolBufferException("no row is of kind " + kind);
    }
    return row.build();
  }

  private AttemptStarted readStart(AttemptId id) throws IOException {
    return start
        .setAttempt(id)
        .setWorker(readText())
        .setNode(readText())
        .setReasonValue(in.readEnum())
        .setLocalityValue(in.readEnum())
        .build();
  }

  private AttemptProgressed readProgress(AttemptId id) throws IOException {
    progress
        .setAttempt(id)
        .setBeats(in.readUInt64())
        .setProgress(in.readFloat())
        .setStatus(readText())
        .setSize(in.readUInt64());
    return (in.readBool() ? progress.setCounters(readCounters()) : progress.clearCounters())
        .build();
  }

  private CommitGranted readGrant(AttemptId id) throws IOException {
    return grant.setAttempt(id).setLeaseMillis(in.readUInt64()).build();
  }

  private AttemptSucceeded readSuccess(AttemptId id) throws IOException {
    success.setAttempt(id).setStatus(readText()).setSize(in.readUInt64());
    return (in.readBool() ? success.setCounters(readCounters()) : success.clearCounters()).build();
  }

  private TaskSucceeded readOutput(AttemptId id) throws IOException {
    output.setAttempt(id).setNode(readText());
    int index = readIndex(results);
    if (index == results.size()) {
      results.add(in.readBytes());
    }
    return output.setResult(results.get(index)).build();
  }

  private AttemptId readAttempt() throws IOException {
    int index = readIndex(attempts);
    if (index == attempts.size()) {
      attempts.add(
          attempt
              .setJob(readText())
              .setStage(readText())
              .setTask(in.readUInt32())
              .setNumber(in.readUInt32())
              .setCleanup(in.readBool())
              .build());
    }
    return attempts.get(index);
  }

  private CounterValues readCounters() throws IOException {
    int index = readIndex(counterIds);
    if (index == counterIds.size()) {
      counterIds.add(in.readMessage(CounterValues.parser(), NONE));
    }
    if (skipsCounters) {
      in.skipRawBytes(in.readUInt32());
      return CounterValues.getDefaultInstance();
    }
    CounterValues.Builder counters = counterIds.get(index).toBuilder();
    in.readMessage(counters, NONE);
    return counters.build();
  }

  private String readText() throws IOException {
    int index = readIndex(texts);
    if (index == texts.size()) {
      texts.add(in.readStringRequireUtf8());
    }
    return texts.get(index);
  }

  /** The table's size stands for a new entry, which follows. */
  private int readIndex(List<?> table) throws IOException {
    int index = in.readUInt32();
    if (index < 0 || index > table.size()) {
      throw new InvalidProtocolBufferException("it refers to something that it does not hold");
    }
    return index;
  }
}

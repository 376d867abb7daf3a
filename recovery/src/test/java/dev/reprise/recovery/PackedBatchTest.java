package dev.reprise.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.reprise.events.EventCursor;
import dev.reprise.proto.Event;
import dev.reprise.proto.FileHeader;
import dev.reprise.state.Snapshots;
import dev.reprise.state.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PackedBatchTest {
  private final Random random = new Random(1);

  @TempDir Path path;

  /** Filled from the schema, so that a new field fails here until the packer knows it. */
  @Test
  void everyFieldOfEveryEventComesBack() throws IOException {
    List<Event> events = new ArrayList<>();
    for (int round = 0; round < 100; round++) {
      for (FieldDescriptor kind : Event.getDescriptor().getOneofs().get(0).getFields()) {
        Event.Builder event = Event.newBuilder();
        event.setField(kind, filled(event.newBuilderForField(kind)));
        events.add(event.setPosition(3L * events.size() + 1).setTime(random.nextLong()).build());
      }
    }

    assertThat(Samples.drain(packed(events))).isEqualTo(events);
  }

  @Test
  void skippingCountersLeadsToTheSameState() throws IOException {
    List<Event> events =
        Samples.read(new LocalFolder(StoredHistoryTest.VERSION_1.resolve("journal")));
    State whole = new State();
    State skimmed = new State();
    List<Event> skimmedEvents = Samples.drain(packed(events).skippingCounters());

    assertThat(skimmedEvents).hasSameSizeAs(events).isNotEqualTo(events);
    for (int index = 0; index < events.size(); index++) {
      whole.apply(events.get(index));
      skimmed.apply(skimmedEvents.get(index));
      assertThat(Snapshots.take(skimmed)).isEqualTo(Snapshots.take(whole));
    }
  }

  @Test
  void aLongFileThatIsCutLosesLittle() throws IOException {
    List<Event> events = new ArrayList<>();
    for (int position = 1; position <= 20_000; position++) {
      Event.Builder event = Event.newBuilder().setPosition(position).setTime(position);
      event.getAttemptProgressedBuilder().getAttemptBuilder().setJob("job").setTask(position % 9);
      events.add(event.build());
    }
    Path file =
        Path.of(Excerpt.write(new LocalFolder(path), "job", EventCursor.of(events.stream())));
    assertThat(Samples.drain(open())).isEqualTo(events);
    assertThat(Files.size(file)).isLessThan(Frames.batch(events).length * 2 / 3);

    byte[] bytes = Files.readAllBytes(file);
    Files.write(file, ByteString.copyFrom(bytes, 0, bytes.length - 1).toByteArray());

    List<Event> left = Samples.drain(open());
    assertThat(left.size()).isBetween(events.size() * 15 / 16, events.size() - 1);
    assertThat(left).isEqualTo(events.subList(0, left.size()));
  }

  private History packed(List<Event> events) throws IOException {
    Path file = path.resolve("job.events");
    Files.write(
        file, Frames.fileStart(FileHeader.newBuilder().setKind(FileHeader.Kind.EXCERPT).build()));
    Files.write(file, Frames.packedBatch(events), StandardOpenOption.APPEND);
    return open();
  }

  private History open() throws IOException {
    return History.ofFile(new LocalFolder(path), "job.events");
  }

  /** Leaves a third of the fields out, but never an attempt's id. */
  private Message filled(Message.Builder message) {
    for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
      if (field.isRepeated()) {
        for (int count = random.nextInt(3); count > 0; count--) {
          message.addRepeatedField(field, valueOf(field, message));
        }
      } else if (field.getName().equals("attempt") || random.nextInt(3) > 0) {
        message.setField(field, valueOf(field, message));
      }
    }
    return message.build();
  }

  /** From few values, so that the packer's tables are used. */
  private Object valueOf(FieldDescriptor field, Message.Builder parent) {
    return switch (field.getJavaType()) {
      case INT -> random.nextInt(3) - 1;
      case LONG -> random.nextLong();
      case FLOAT -> random.nextFloat();
      case DOUBLE -> random.nextDouble();
      case BOOLEAN -> random.nextBoolean();
      case STRING -> "café " + random.nextInt(3);
      case BYTE_STRING -> ByteString.copyFromUtf8("bytes " + random.nextInt(3));
      case ENUM -> field.getEnumType().findValueByNumberCreatingIfUnknown(random.nextInt(9));
      case MESSAGE -> filled(parent.newBuilderForField(field));
    };
  }
}

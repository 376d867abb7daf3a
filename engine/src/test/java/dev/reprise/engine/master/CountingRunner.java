package dev.reprise.engine.master;

import com.google.protobuf.ByteString;
import dev.reprise.engine.NoRetryException;
import dev.reprise.engine.TaskContext;
import dev.reprise.engine.TaskRunner;
import dev.reprise.proto.Counter;
import dev.reprise.proto.CounterName;
import java.util.stream.IntStream;

/** Does nothing but report as many counters as a map has, and fail if its job's payload says so. */
public final class CountingRunner implements TaskRunner {
  public static final String NAME = "counting";
  static final int COUNTERS = 30;

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public ByteString run(TaskContext context) throws NoRetryException {
    if (!context.launch().getJobPayload().isEmpty()) {
      throw new NoRetryException(context.launch().getJobPayload().toStringUtf8());
    }
    context.reportCounters(
        IntStream.range(0, COUNTERS)
            .mapToObj(
                index ->
                    Counter.newBuilder()
                        .setName(
                            CounterName.newBuilder().setGroup("group").setName("counter " + index))
                        .setValue(1L << index)
                        .build())
            .toList());
    return ByteString.EMPTY;
  }
}

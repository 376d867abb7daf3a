package dev.reprise.engine.worker;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.reprise.engine.JobFolder;
import dev.reprise.engine.wire.Peer;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Grant;
import dev.reprise.proto.Launch;
import dev.reprise.proto.LiveJobs;
import dev.reprise.proto.Orders;
import dev.reprise.proto.ToMaster;
import dev.reprise.proto.WorkerReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WorkerCoreTest {
  private static final AttemptId ATTEMPT =
      AttemptId.newBuilder().setJob("job").setStage("map").build();

  private static final class FakeLine implements Peer {
    final List<ToMaster> sent = new ArrayList<>();
    boolean closed;

    @Override
    public void send(MessageLite message) {
      sent.add((ToMaster) message);
    }

    @Override
    public void hangUp() {
      closed = true;
    }

    WorkerReport lastReport() {
      ToMaster last = sent.get(sent.size() - 1);
      return last.hasAttach() ? last.getAttach().getReport() : last.getReport();
    }
  }

  private final List<HeldAttempt> started = new ArrayList<>();
  private final List<String> exits = new ArrayList<>();
  private final FakeLine line = new FakeLine();
  private long seconds;
  private final WorkerCore worker =
      new WorkerCore(
          new Identity("worker", "node", "pool", 1),
          Duration.ofSeconds(100),
          new WorkerCore.Host() {
            @Override
            public JobFolder folderOf(Launch launch) {
              throw new UnsupportedOperationException();
            }

            @Override
            public void sweep(LiveJobs live) {}

            @Override
            public long nanoTime() {
              return TimeUnit.SECONDS.toNanos(seconds);
            }

            @Override
            public void run(HeldAttempt attempt) {
              started.add(attempt);
            }

            @Override
            public void exit(int status, String reason, boolean atOnce) {
              exits.add(reason);
            }
          });

  @BeforeEach
  void launch() {
    worker.attach(line, 2);
    worker.obey(line, launchOrder());
  }

  private static Orders launchOrder() {
    return Orders.newBuilder()
        .addLaunches(Launch.newBuilder().setAttempt(ATTEMPT).setPosition(10))
        .build();
  }

  private void grant(long stamp) {
    worker.obey(
        line,
        Orders.newBuilder()
            .addGrants(
                Grant.newBuilder().setAttempt(ATTEMPT).setStamp(stamp).setLeaseMillis(30_000))
            .build());
  }

  private void beatAt(long time) {
    seconds = time;
    worker.beat();
  }

  @Test
  void aResultIsSentAgainUntilItIsAcknowledgedAndARepeatedLaunchRunsNothing() {
    started.get(0).succeed(ByteString.copyFromUtf8("done"));
    beatAt(1);
    assertThat(line.lastReport().getAttempts(0).getResult().toStringUtf8()).isEqualTo("done");

    worker.obey(line, Orders.newBuilder().addDrops(ATTEMPT).build());
    worker.obey(line, launchOrder());
    beatAt(2);

    assertThat(line.lastReport().getAttemptsList()).isEmpty();
    assertThat(started).hasSize(1);
  }

  @Test
  void onlyTheHighestEpochIsObeyed() {
    FakeLine older = new FakeLine();
    FakeLine newer = new FakeLine();

    worker.attach(older, 1);
    worker.attach(newer, 3);
    worker.obey(older, Orders.newBuilder().setShutDown(true).build());
    worker.obey(line, Orders.newBuilder().setShutDown(true).build());

    assertThat(older.closed).isTrue();
    assertThat(older.sent).isEmpty();
    assertThat(newer.lastReport().getAttempts(0).getAttempt()).isEqualTo(ATTEMPT);
    assertThat(exits).isEmpty();
  }

  @Test
  void aCommittingWorkerHaltsBeforeItsLeaseEndsUnlessItIsRenewed() {
    grant(line.lastReport().getStamp());
    beatAt(20);
    grant(line.lastReport().getStamp());
    beatAt(48);
    assertThat(exits).isEmpty();

    beatAt(49);

    assertThat(exits).containsExactly("its commit lease has run out");
  }

  @Test
  void aGrantThatWasLongOnItsWayIsNotUsed() {
    long asked = line.lastReport().getStamp();
    seconds = 30;

    grant(asked);

    assertThat(started.get(0).isGranted()).isFalse();
  }

  @Test
  void aWorkerWithoutAMasterExitsWhenItsPatienceEnds() {
    seconds = 500;
    worker.detach(line);
    beatAt(600);
    assertThat(exits).isEmpty();

    beatAt(601);

    assertThat(exits).containsExactly("it has had no master for 100 s");
  }
}

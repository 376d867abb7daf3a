package dev.reprise.mapreduce.shuffle;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.Services;
import dev.reprise.engine.TaskContext;
import dev.reprise.proto.Input;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.RepriseUmbilical;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapred.TaskStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * A shuffle without Hadoop's polling: a map's output is fetched the moment the master names it,
 * straight from disk if it is on this node.
 */
public final class PushedShuffle<K, V> implements ShuffleConsumerPlugin<K, V> {
  /** Waiting for maps is no fault of a reducer, so it gives a sign of life this often. */
  private static final Duration SIGN_OF_LIFE = Duration.ofSeconds(1);

  private @Nullable Context<K, V> context;
  private @Nullable ReduceInput<K, V> input;

  @Override
  public void init(Context<K, V> context) {
    this.context = context;
  }

  @Override
  public RawKeyValueIterator run() throws IOException, InterruptedException {
    Context<K, V> reduce = requireNonNull(context);
    TaskContext master = ((RepriseUmbilical) reduce.getUmbilical()).context();
    JobConf conf = reduce.getJobConf();
    int maps = master.launch().getProducers();
    FetchQueue queue =
        new FetchQueue(
            maps, master.node(), patience(conf), master::reportUnreadable, System::nanoTime);
    ReduceInput<K, V> gathered = new ReduceInput<>(reduce, queue::abort);
    input = gathered;

    Copier<K, V> copier = new Copier<>(reduce, gathered, queue, master);
    List<Thread> threads =
        new ArrayList<>(List.of(start("shuffle-news", queue, () -> listen(master, queue))));
    int copiers = Math.min(maps, Math.max(1, conf.getInt(MRJobConfig.SHUFFLE_PARALLEL_COPIES, 5)));
    for (int index = 0; index < copiers; index++) {
      int number = index;
      threads.add(start("shuffle-" + index, queue, () -> copier.copyUntilInterrupted(number)));
    }
    try {
      while (!queue.awaitAll(SIGN_OF_LIFE)) {
        reduce.getCopyPhase().set((float) queue.finished() / maps);
        reduce.getCopyPhase().setStatus(queue.finished() + " of " + maps + " maps copied");
        reduce.getReporter().progress();
      }
    } finally {
      threads.forEach(Thread::interrupt);
    }

    reduce.getCopyPhase().complete();
    reduce.getStatus().setPhase(TaskStatus.Phase.SORT);
    reduce.getReduceTask().statusUpdate(reduce.getUmbilical());
    RawKeyValueIterator merged = gathered.merge();
    queue.checkNotAborted();
    return merged;
  }

  /** Longer where NodeManagers are restarted with their map output kept. */
  private static Duration patience(JobConf conf) {
    boolean nodesRecover =
        conf.getBoolean(
            MRJobConfig.SHUFFLE_FETCH_RETRY_ENABLED,
            conf.getBoolean(YarnConfiguration.NM_RECOVERY_ENABLED, false));
    return Duration.ofMillis(
        nodesRecover ? conf.getLong(MRJobConfig.SHUFFLE_FETCH_RETRY_TIMEOUT_MS, 30_000) : 10_000);
  }

  private static void listen(TaskContext master, FetchQueue queue) throws InterruptedException {
    while (true) {
      Input news = master.nextInput(Duration.ofHours(1));
      if (news != null) {
        queue.hear(news);
      }
    }
  }

  private interface Work {
    void run() throws IOException, InterruptedException;
  }

  private static Thread start(String name, FetchQueue queue, Work work) {
    Thread thread =
        Services.daemon(
            name,
            () -> {
              try {
                work.run();
              } catch (InterruptedException e) {
                // The shuffle is over.
              } catch (Throwable e) {
                queue.abort(e);
              }
            });
    thread.start();
    return thread;
  }

  @Override
  public void close() {
    if (input != null) {
      input.close();
    }
  }
}

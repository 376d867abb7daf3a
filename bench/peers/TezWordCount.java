package dev.reprise.bench.peers;

import dev.reprise.bench.support.Requests;
import java.io.IOException;
import org.apache.hadoop.util.GenericOptionsParser;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.tez.client.TezClient;
import org.apache.tez.dag.api.DAG;
import org.apache.tez.dag.api.PreWarmVertex;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.dag.api.TezException;
import org.apache.tez.dag.api.client.DAGClient;
import org.apache.tez.dag.api.client.DAGStatus;
import org.apache.tez.examples.WordCount;
import org.slf4j.Logger;

/**
 * A client that holds a Tez session, and runs the word count of Tez's examples into each folder
 * that it is asked for. Its arguments are Hadoop's generic options and the input.
 */
public final class TezWordCount extends WordCount {
  private final TezClient session;

  private TezWordCount(TezClient session) {
    this.session = session;
  }

  public static void main(String[] args) throws Exception {
    Requests requests = new Requests();
    TezConfiguration conf = new TezConfiguration();
    String input = new GenericOptionsParser(conf, args).getRemainingArgs()[0];
    TezClient session = TezClient.create("word counts", conf);
    session.start();
    try {
      session.preWarm(heldContainers(conf));
      session.waitTillReady();
      TezWordCount example = new TezWordCount(session);
      requests.answer(
          output ->
              Requests.millisOf(() -> example.runJob(new String[] {input, output}, conf, session)));
    } finally {
      session.stop();
    }
  }

  /**
   * The example's own way may sleep for 500 ms before it submits, and asks after every vertex. This
   * one waits in a call that the master answers as soon as the DAG has ended.
   */
  @Override
  public int runDag(DAG dag, boolean printCounters, Logger logger)
      throws TezException, InterruptedException, IOException {
    try (DAGClient running = session.submitDAG(dag)) {
      DAGStatus status = running.waitForCompletion();
      if (status.getState() != DAGStatus.State.SUCCEEDED) {
        throw new IOException("the DAG failed: " + status.getDiagnostics());
      }
    }
    return 0;
  }

  /** Of a task's size, or the tasks could not reuse them. */
  private static PreWarmVertex heldContainers(TezConfiguration conf) {
    int megabytes =
        conf.getInt(
            TezConfiguration.TEZ_TASK_RESOURCE_MEMORY_MB,
            TezConfiguration.TEZ_TASK_RESOURCE_MEMORY_MB_DEFAULT);
    return PreWarmVertex.create(
        "warm",
        conf.getInt(TezConfiguration.TEZ_AM_SESSION_MIN_HELD_CONTAINERS, 1),
        Resource.newInstance(megabytes, TezConfiguration.TEZ_TASK_RESOURCE_CPU_VCORES_DEFAULT));
  }
}

package dev.reprise.mapreduce.shuffle;

import dev.reprise.decide.Backlog;
import dev.reprise.engine.JobFolder;
import dev.reprise.engine.local.LocalWorkers;
import dev.reprise.engine.standalone.NodeKind;
import dev.reprise.mapreduce.session.StandaloneWorkers;
import dev.reprise.mapreduce.task.MapOutputs;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;

/** MapReduce on a standalone node: its workers, and the server of their map output. */
public final class MapReduceNode implements NodeKind {
  private final Path localDir;
  private final ShuffleServer server;
  private final StandaloneWorkers workers;

  public MapReduceNode(Configuration conf, Store store) throws IOException {
    localDir = store.folder();
    server = new ShuffleServer(store);
    workers = new StandaloneWorkers(conf, localDir, server.port(), store.secret());
  }

  @Override
  public int port() {
    return server.port();
  }

  @Override
  public LocalWorkers.Jvm prepare(Backlog.Demand demand, JobFolder folder, Path home)
      throws IOException {
    return workers.prepare(demand, folder, home);
  }

  @Override
  public void remove(String job) throws IOException {
    MapOutputs.remove(localDir, job);
  }

  @Override
  public void close() {
    server.close();
  }
}

package dev.reprise.bench.peers;

import dev.reprise.bench.support.Requests;
import java.net.InetSocketAddress;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.v2.api.records.JobState;
import org.apache.hadoop.mapreduce.v2.app.AppContext;
import org.apache.hadoop.mapreduce.v2.app.MRApp;
import org.apache.hadoop.mapreduce.v2.app.client.ClientService;
import org.apache.hadoop.mapreduce.v2.app.client.MRClientService;
import org.apache.hadoop.mapreduce.v2.app.job.Job;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;

/**
 * Runs a job of as many maps as it is asked for through stock's state machines. Containers are
 * mocks that succeed at once, and no history is written.
 */
public final class MrAppJobs {
  private static final long STOP_PATIENCE_MILLIS = 10_000;

  private static final class Master extends MRApp {
    Master(int maps) {
      super(maps, 0, true, "empty-maps", true);
    }

    /** The harness would open two ports on every interface, and start a web server. */
    @Override
    protected ClientService createClientService(AppContext context) {
      return new MRClientService(context) {
        @Override
        protected void serviceStart() {}

        @Override
        public InetSocketAddress getBindAddress() {
          return new InetSocketAddress("127.0.0.1", 0);
        }

        @Override
        public int getHttpPort() {
          return -1;
        }
      };
    }
  }

  private MrAppJobs() {}

  public static void main(String[] args) throws Exception {
    Requests requests = new Requests();
    Logger.getRootLogger().setLevel(Level.WARN);
    requests.answer(maps -> time(Integer.parseInt(maps)));
    // Masters leave threads behind.
    System.exit(0);
  }

  private static double time(int maps) throws Exception {
    MRApp master = new Master(maps);
    Configuration conf = new Configuration();
    double millis = Requests.millisOf(() -> await(master.submit(conf), maps));
    // The harness stops itself on its dispatcher's thread, for which a stop from here would wait.
    if (!master.waitForServiceToStop(STOP_PATIENCE_MILLIS)) {
      throw new IllegalStateException("the master did not stop after its job");
    }
    return millis;
  }

  private static void await(Job job, int maps) throws InterruptedException {
    while (job.getState() == JobState.NEW
        || job.getState() == JobState.INITED
        || job.getState() == JobState.RUNNING) {
      Thread.sleep(5);
    }
    if (job.getState() != JobState.SUCCEEDED || job.getCompletedMaps() != maps) {
      throw new IllegalStateException("the job is " + job.getState() + ": " + job.getDiagnostics());
    }
  }
}

package dev.reprise.yarn;

import dev.reprise.engine.master.Master;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobState;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;

/** What a kind of job tells the ApplicationMaster, which finds it by {@link ServiceLoader}. */
public interface YarnFramework {
  /** The configuration of every container is the file of this name in its working directory. */
  String CONF_FILE = "job.xml";

  /** The one job of an application. */
  interface Application extends WorkerSupply {
    JobSpec job();

    /** Those that the master may listen on; zero is any. */
    Iterable<Integer> ports();

    /** Whether the staging folder outlives the job. */
    boolean keepsStaging();
  }

  /** What a framework offers its own tools from inside the master. The methods come in order. */
  interface Frontend {
    /** Of its RPC server, which YARN tells clients; -1 for none. */
    int port();

    /** Whether anyone whom YARN's proxy lets through may see the job. */
    boolean isPublic();

    /** The job has been accepted. */
    void serve(Master master, Registration registration) throws IOException;

    /**
     * The job has ended, and the master is still running. The next master calls this again if this
     * one dies before YARN knows of the end.
     *
     * @return the page of the finished job, or the empty string
     */
    String publish();

    /** YARN knows of the end, and the process is about to exit. */
    void finish(JobState outcome);
  }

  String name();

  /** Reads {@link #CONF_FILE} over the framework's defaults. */
  Configuration loadConfiguration();

  /** Called on a thread of its own, while the job is planned. */
  Frontend listen(ApplicationAttemptId attempt, String bindHost, Configuration conf)
      throws IOException;

  /** Plans the job from what its client staged. An error here fails the application. */
  Application plan(ApplicationId id, Path staging, Configuration conf, Credentials credentials)
      throws IOException;
}

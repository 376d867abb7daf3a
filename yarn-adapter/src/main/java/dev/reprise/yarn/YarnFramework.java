package dev.reprise.yarn;

import dev.reprise.engine.master.Master;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobState;
import dev.reprise.proto.PoolSpec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.Resource;
import org.jspecify.annotations.Nullable;

/** What a kind of job tells the ApplicationMaster, which finds it by {@link ServiceLoader}. */
public interface YarnFramework {
  /** The configuration of every container is the file of this name in its working directory. */
  String CONF_FILE = "job.xml";

  /** The one job of an application. */
  interface Application {
    JobSpec job();

    /** Called for every request, so it must be quick. */
    Needs needs(PoolSpec pool);

    WorkerContainer container(PoolSpec pool) throws IOException;

    /** Those that the master may listen on; zero is any. */
    Iterable<Integer> ports();

    /** How long the master goes on asking after YARN's own client has given up. */
    Duration patienceWithYarn();

    /** Whether the staging folder outlives the job. */
    boolean keepsStaging();
  }

  /**
   * What to ask YARN for.
   *
   * @param nodeLabel null for the application's own
   */
  record Needs(Resource capability, @Nullable String nodeLabel) {}

  /** What a framework offers its own tools from inside the master. The methods come in order. */
  interface Frontend {
    /** Of its RPC server, which YARN tells clients; -1 for none. */
    int port();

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

  /**
   * How to start a worker. Reprise adds its own jar and main class.
   *
   * @param jvmOptions a fragment of a shell command, as Hadoop's settings are
   * @param serviceData for the NodeManager's auxiliary services
   */
  record WorkerContainer(
      Map<String, LocalResource> resources,
      Map<String, String> environment,
      String jvmOptions,
      Credentials credentials,
      Map<String, ByteBuffer> serviceData,
      Map<ApplicationAccessType, String> acls) {}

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

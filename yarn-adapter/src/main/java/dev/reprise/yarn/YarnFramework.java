package dev.reprise.yarn;

import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.LocalResource;

/** What a kind of job tells the ApplicationMaster, which finds it by {@link ServiceLoader}. */
public interface YarnFramework {
  /** The configuration of every container is the file of this name in its working directory. */
  String CONF_FILE = "job.xml";

  /** The one job of an application. */
  interface Application {
    JobSpec job();

    WorkerContainer container(PoolSpec pool) throws IOException;

    /** Whether the staging folder outlives the job. */
    boolean keepsStaging();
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

  /** Plans the job from what its client staged. An error here fails the application. */
  Application plan(ApplicationId id, Path staging, Configuration conf, Credentials credentials)
      throws IOException;
}

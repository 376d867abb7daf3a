package dev.reprise.yarn.session;

import dev.reprise.engine.session.JobKind;
import dev.reprise.engine.session.SessionSetting;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import dev.reprise.yarn.Commands;
import dev.reprise.yarn.ContainerSpec;
import dev.reprise.yarn.MasterContainer;
import dev.reprise.yarn.Registration;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * A session whose workers are plain JVMs, with no class path but the one that it was started with.
 */
public final class PlainFramework implements SessionFramework {
  static final String WORKER_MEMORY = "reprise.session.worker-memory-mb";
  private static final Duration PATIENCE_WITH_YARN = Duration.ofMinutes(6);

  @Override
  public String name() {
    return "plain";
  }

  @Override
  public ContainerSpec master(Configuration conf) {
    return jvm("");
  }

  private static ContainerSpec jvm(String options) {
    return new ContainerSpec(
        Map.of(),
        Map.of(),
        "-Djava.io.tmpdir=$PWD/tmp " + options,
        new Credentials(),
        Map.of(),
        Map.of());
  }

  @Override
  public Configuration loadConfiguration(File settings) {
    Configuration conf = new YarnConfiguration();
    conf.addResource(new org.apache.hadoop.fs.Path(settings.getAbsoluteFile().toURI()));
    return conf;
  }

  @Override
  public Support open(MasterContainer container, Registration registration) {
    int memoryMb = container.conf().getInt(WORKER_MEMORY, 0);
    return new Support() {
      @Override
      public PoolSpec defaultPool() {
        return PoolSpec.newBuilder()
            .setName(SessionSetting.DEFAULT_POOL)
            .setMemoryMb(memoryMb)
            .setVcores(1)
            .build();
      }

      @Override
      public List<JobKind> kinds() {
        return List.of();
      }

      @Override
      public ContainerSpec container(JobSpec job, PoolSpec pool) {
        return jvm(Commands.preferSerialCollector("-Xmx" + memoryMb * 3 / 4 + "m"));
      }

      @Override
      public Duration patienceWithYarn() {
        return PATIENCE_WITH_YARN;
      }
    };
  }
}

package dev.reprise.yarn.session;

import dev.reprise.engine.session.JobKind;
import dev.reprise.proto.PoolSpec;
import dev.reprise.yarn.ContainerSpec;
import dev.reprise.yarn.MasterContainer;
import dev.reprise.yarn.Registration;
import dev.reprise.yarn.WorkerSupply;
import java.io.File;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;

/** What a framework adds to a session on YARN, whose master finds it by {@link ServiceLoader}. */
public interface SessionFramework {
  /** Its part of a running session. */
  interface Support extends WorkerSupply {
    /** Named {@link SessionSetting#DEFAULT_POOL}. */
    PoolSpec defaultPool();

    List<JobKind> kinds();
  }

  String name();

  /** Called by whoever starts the session. */
  ContainerSpec master(Configuration conf) throws IOException;

  /** Reads the file over the framework's defaults. */
  Configuration loadConfiguration(File settings);

  /** Whether whoever can use YARN's proxy may see the session, which shows all its jobs. */
  default boolean isPublic(Configuration conf) {
    return true;
  }

  Support open(MasterContainer container, Registration registration) throws IOException;
}

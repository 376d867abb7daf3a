package dev.reprise.yarn;

import dev.reprise.proto.PoolSpec;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.LocalResource;

/** Describes to YARN how the workers of each pool are started. */
final class WorkerContexts {
  private final YarnFramework.Application application;
  private final Staging staging;
  private final Path runtimeJar;
  private final Map<String, ContainerLaunchContext> templates = new HashMap<>();

  WorkerContexts(YarnFramework.Application application, Staging staging, Path runtimeJar) {
    this.application = application;
    this.staging = staging;
    this.runtimeJar = runtimeJar;
  }

  synchronized ContainerLaunchContext of(PoolSpec pool, Rendezvous.Address master)
      throws IOException {
    ContainerLaunchContext template = templates.get(pool.getName());
    if (template == null) {
      template = describe(pool, master);
      templates.put(pool.getName(), template);
    }
    // Sending a context moves the positions of its buffers.
    Map<String, ByteBuffer> serviceData = new HashMap<>();
    template
        .getServiceData()
        .forEach((service, data) -> serviceData.put(service, data.duplicate()));
    return ContainerLaunchContext.newInstance(
        template.getLocalResources(),
        template.getEnvironment(),
        template.getCommands(),
        serviceData,
        template.getTokens().duplicate(),
        template.getApplicationACLs());
  }

  private ContainerLaunchContext describe(PoolSpec pool, Rendezvous.Address master)
      throws IOException {
    YarnFramework.WorkerContainer worker = application.container(pool);
    Map<String, LocalResource> resources = new HashMap<>(worker.resources());
    resources.put(RuntimeJars.REPRISE_LINK, RuntimeJars.describe(runtimeJar, staging.conf()));
    Credentials credentials = new Credentials(worker.credentials());
    credentials.addSecretKey(YarnWorker.secretAlias(), Rendezvous.readSecret(staging.journal()));
    DataOutputBuffer tokens = new DataOutputBuffer();
    credentials.writeTokenStorageToStream(tokens);
    return ContainerLaunchContext.newInstance(
        resources,
        Submission.onClassPath(worker.environment(), RuntimeJars.REPRISE_LINK),
        YarnWorker.command(worker.jvmOptions(), pool, master, staging),
        worker.serviceData(),
        ByteBuffer.wrap(tokens.getData(), 0, tokens.getLength()),
        worker.acls());
  }
}

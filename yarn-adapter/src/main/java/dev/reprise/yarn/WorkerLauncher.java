package dev.reprise.yarn;

import dev.reprise.engine.Services;
import dev.reprise.proto.PoolSpec;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts and stops workers at their NodeManagers, without holding up the caller. */
final class WorkerLauncher {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerLauncher.class);

  /** Enough that a few dead nodes, each of which takes minutes to give up on, block no launch. */
  private static final int THREADS = 32;

  private final YarnFramework.Application application;
  private final Staging staging;
  private final Path runtimeJar;
  private final NMClient nodes = NMClient.createNMClient();
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          1,
          TimeUnit.MINUTES,
          new LinkedBlockingQueue<>(),
          task -> Services.daemon("launcher", task));
  private final Map<String, ContainerLaunchContext> templates = new HashMap<>();

  WorkerLauncher(YarnFramework.Application application, Staging staging, Path runtimeJar) {
    this.application = application;
    this.staging = staging;
    this.runtimeJar = runtimeJar;
    threads.allowCoreThreadTimeOut(true);
    nodes.cleanupRunningContainersOnStop(false);
    nodes.init(staging.conf());
    nodes.start();
  }

  void start(
      Container container,
      PoolSpec pool,
      Rendezvous.Address master,
      Consumer<Exception> onFailure) {
    threads.execute(
        () -> {
          try {
            nodes.startContainer(container, contextFor(pool, master));
          } catch (IOException | YarnException | RuntimeException e) {
            LOG.warn("Could not launch {}", container.getId(), e);
            onFailure.accept(e);
          }
        });
  }

  void stop(Container container, Runnable onFailure) {
    threads.execute(
        () -> {
          try {
            nodes.stopContainer(container.getId(), container.getNodeId());
            // A container that was never started is unknown to its node, which ignores the stop.
            nodes.getContainerStatus(container.getId(), container.getNodeId());
          } catch (IOException | YarnException | RuntimeException e) {
            LOG.info("Could not stop {} at its node: {}", container.getId(), e.toString());
            onFailure.run();
          }
        });
  }

  private synchronized ContainerLaunchContext contextFor(PoolSpec pool, Rendezvous.Address master)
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

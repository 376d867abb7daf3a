package dev.reprise.yarn;

import dev.reprise.decide.Backlog;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.LocalResource;

/** Describes to YARN how the workers of each pool are started. */
public final class WorkerContexts {
  /** A session meets ever more pools. */
  private static final int MAX_REMEMBERED_POOLS = 64;

  /** The application's own, with which a node fetches a worker's files. */
  public interface Tokens {
    Credentials current() throws IOException;
  }

  /** Reprise's part of every worker's container. */
  public interface OwnFiles {
    Map<String, LocalResource> resources() throws IOException;
  }

  private final WorkerSupply supply;
  private final Staging staging;
  private final OwnFiles runtime;
  private final Tokens tokens;
  private final Map<String, ContainerSpec> byPool = new HashMap<>();

  public WorkerContexts(WorkerSupply supply, Staging staging, OwnFiles runtime, Tokens tokens) {
    this.supply = supply;
    this.staging = staging;
    this.runtime = runtime;
    this.tokens = tokens;
  }

  synchronized ContainerLaunchContext of(Backlog.Demand demand, Rendezvous.Address master)
      throws IOException {
    String pool = demand.pool().getName();
    ContainerSpec worker = byPool.get(pool);
    if (worker == null) {
      worker = withRuntime(supply.container(demand.job(), demand.pool()));
      if (byPool.size() >= MAX_REMEMBERED_POOLS) {
        byPool.clear();
      }
      byPool.put(pool, worker);
    }
    // Sending a context moves the positions of its buffers.
    Map<String, ByteBuffer> serviceData = new HashMap<>();
    worker.serviceData().forEach((service, data) -> serviceData.put(service, data.duplicate()));
    Credentials credentials = new Credentials(worker.credentials());
    credentials.mergeAll(tokens.current());
    return ContainerLaunchContext.newInstance(
        worker.resources(),
        worker.environment(),
        YarnWorker.command(worker.jvmOptions(), demand.pool(), master, staging),
        serviceData,
        ByteBuffer.wrap(Submission.toBytes(credentials)),
        worker.acls());
  }

  private ContainerSpec withRuntime(ContainerSpec worker) throws IOException {
    Map<String, LocalResource> own = runtime.resources();
    Map<String, LocalResource> resources = new HashMap<>(worker.resources());
    resources.putAll(own);
    Credentials credentials = new Credentials(worker.credentials());
    credentials.addSecretKey(YarnWorker.secretAlias(), Rendezvous.readSecret(staging.journal()));
    return new ContainerSpec(
        resources,
        Submission.onClassPath(worker.environment(), own.keySet()),
        worker.jvmOptions(),
        credentials,
        worker.serviceData(),
        worker.acls());
  }
}

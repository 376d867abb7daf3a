package dev.reprise.yarn;

import dev.reprise.engine.Services;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;

/** This attempt's standing with the ResourceManager. It registers while the rest of it starts. */
public final class Registration {
  private record Registered(
      AMRMClient<AMRMClient.ContainerRequest> client, RegisterApplicationMasterResponse response) {}

  private final Future<Registered> registered;
  private volatile @Nullable Priority priority;

  /** The port is that of an RPC server, or -1; the page is empty if there is none. */
  public Registration(
      Configuration conf, String host, Callable<Integer> port, Future<String> page) {
    registered =
        Services.inBackground(
            "register",
            () -> {
              AMRMClient<AMRMClient.ContainerRequest> client = AMRMClient.createAMRMClient();
              client.init(conf);
              client.start();
              return new Registered(
                  client,
                  client.registerApplicationMaster(host, port.call(), Services.await(page)));
            });
  }

  AMRMClient<AMRMClient.ContainerRequest> client() throws IOException {
    return Services.await(registered).client();
  }

  public RegisterApplicationMasterResponse response() throws IOException {
    return Services.await(registered).response();
  }

  /** The application's, which can be changed while it runs; null until YARN has said. */
  public @Nullable Priority priority() {
    return priority;
  }

  AllocateResponse allocate(float progress) throws IOException, YarnException {
    AllocateResponse response = client().allocate(progress);
    priority = response.getApplicationPriority();
    return response;
  }

  /** Ends the application; YARN then stops whatever containers it still has. */
  public void unregister(FinalApplicationStatus status, String diagnostics, String historyUrl)
      throws IOException {
    try {
      client().unregisterApplicationMaster(status, diagnostics, historyUrl);
    } catch (YarnException e) {
      throw new IOException(e);
    }
  }
}

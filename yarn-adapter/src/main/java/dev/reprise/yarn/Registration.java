package dev.reprise.yarn;

import dev.reprise.engine.Services;
import java.io.IOException;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** This attempt's standing with the ResourceManager. It registers while the rest of it starts. */
final class Registration {
  private record Registered(
      AMRMClient<AMRMClient.ContainerRequest> client, RegisterApplicationMasterResponse response) {}

  private final Future<Registered> registered;

  Registration(Configuration conf, String host) {
    registered =
        Services.inBackground(
            "register",
            () -> {
              AMRMClient<AMRMClient.ContainerRequest> client = AMRMClient.createAMRMClient();
              client.init(conf);
              client.start();
              return new Registered(client, client.registerApplicationMaster(host, -1, ""));
            });
  }

  AMRMClient<AMRMClient.ContainerRequest> client() throws IOException {
    return Services.await(registered).client();
  }

  RegisterApplicationMasterResponse response() throws IOException {
    return Services.await(registered).response();
  }

  /** Ends the application; YARN then stops whatever containers it still has. */
  void unregister(FinalApplicationStatus status, String diagnostics) throws IOException {
    try {
      client().unregisterApplicationMaster(status, diagnostics, "");
    } catch (YarnException e) {
      throw new IOException(e);
    }
  }
}

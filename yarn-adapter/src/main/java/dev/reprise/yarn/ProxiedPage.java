package dev.reprise.yarn;

import dev.reprise.engine.master.Endpoint;
import dev.reprise.engine.master.Master;
import dev.reprise.engine.page.MasterPage;
import dev.reprise.engine.page.Page;
import dev.reprise.engine.rest.Http;
import dev.reprise.engine.rest.RestServer;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.webapp.util.WebAppUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The page of one job's master, which only YARN's proxy may read. */
public final class ProxiedPage {
  private static final Logger LOG = LoggerFactory.getLogger(ProxiedPage.class);

  private ProxiedPage() {}

  /** YARN hears of it with the next heartbeat. */
  static RestServer serve(Master master, Registration registration, Configuration conf)
      throws IOException {
    Endpoint endpoint = master.site().endpoint();
    RestServer server =
        RestServer.bind(endpoint, 0, Rendezvous.readSecret(master.site().journal()));
    MasterPage.of(master, Page.Logs.NONE).routes("").forEach(server::add);
    server.allowReadsFrom(proxies(conf));
    registration
        .client()
        .updateTrackingUrl(Http.urlOf(endpoint.host(), server.port(), false) + "/");
    return server;
  }

  public static Set<InetAddress> proxies(Configuration conf) {
    Set<InetAddress> addresses = new HashSet<>();
    for (String proxy : WebAppUtils.getProxyHostsAndPortsForAmFilter(conf)) {
      try {
        addresses.addAll(List.of(InetAddress.getAllByName(proxy.replaceFirst(":\\d+$", ""))));
      } catch (UnknownHostException e) {
        LOG.warn("YARN's proxy {} is unknown, and so cannot show this master's page", proxy);
      }
    }
    return addresses;
  }
}

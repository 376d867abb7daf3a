package dev.reprise.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.engine.WorkerLogs;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.security.PrivilegedExceptionAction;
import java.util.EnumSet;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.HttpsURLConnection;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.client.AuthenticatedURL;
import org.apache.hadoop.security.authentication.client.AuthenticationException;
import org.apache.hadoop.security.ssl.SSLFactory;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesRequest;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Workers' logs from their NodeManagers' web services, which keep them while the application lives.
 * The ResourceManager says where those listen, so it does not matter who launched a worker, or
 * when.
 */
public final class ContainerLogs implements WorkerLogs, Closeable {
  private static final int SILENCE_MILLIS = 10_000;
  private static final int MAX_HEADER_BYTES = 8 << 10;
  private static final String LENGTH = "\nLogLength:";
  private static final String CONTENTS = "\nLogContents:\n";

  private final Configuration conf;
  private final UserGroupInformation user;
  private final int usualWebPort;
  private final Map<String, String> webAddresses = new ConcurrentHashMap<>();
  private @Nullable SSLFactory tls;

  /** For a master in a container. Nothing is started until a log is asked for. */
  public ContainerLogs(Configuration conf) throws IOException {
    this(conf, ThisContainer.nodeWebPort());
  }

  /** The port is tried on a node that the ResourceManager cannot be asked about. */
  public ContainerLogs(Configuration conf, int usualWebPort) throws IOException {
    this.conf = conf;
    this.user = UserGroupInformation.getCurrentUser();
    this.usualWebPort = usualWebPort;
  }

  @Override
  public @Nullable String read(String worker, String node, String file, int maxBytes)
      throws IOException {
    String path =
        "/ws/v1/node/containers/"
            + YarnWorker.containerOf(worker)
            + "/logs/"
            + encode(file)
            + "?size=-"
            + maxBytes
            + (UserGroupInformation.isSecurityEnabled()
                ? ""
                : "&user.name=" + encode(user.getShortUserName()));
    String scheme = YarnConfiguration.useHttps(conf) ? "https://" : "http://";
    try {
      PrivilegedExceptionAction<@Nullable String> fetch =
          () -> fetch(URI.create(scheme + webAddressOf(node) + path).toURL(), maxBytes);
      return user.doAs(fetch);
    } catch (IOException e) {
      // A NodeManager that has restarted may listen elsewhere.
      webAddresses.remove(node);
      throw e;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    }
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  private String webAddressOf(String node) {
    if (!webAddresses.containsKey(node) && mayAskResourceManager()) {
      try {
        askResourceManager();
      } catch (IOException | YarnException e) {
        LoggerFactory.getLogger(ContainerLogs.class).debug("Could not list the nodes", e);
      }
    }
    return webAddresses.computeIfAbsent(
        node, unlisted -> node.substring(0, node.lastIndexOf(':') + 1) + usualWebPort);
  }

  /** A master's own token is good only for asking for containers. */
  private boolean mayAskResourceManager() {
    return !UserGroupInformation.isSecurityEnabled() || user.hasKerberosCredentials();
  }

  private void askResourceManager() throws IOException, YarnException {
    Configuration impatient = new Configuration(conf);
    impatient.setLong(YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, 2_000);
    impatient.setLong(YarnConfiguration.RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS, 500);
    impatient.setInt("ipc.client.connect.max.retries", 0);
    ApplicationClientProtocol manager =
        ClientRMProxy.createRMProxy(impatient, ApplicationClientProtocol.class);
    try {
      GetClusterNodesRequest alive =
          GetClusterNodesRequest.newInstance(
              EnumSet.of(NodeState.RUNNING, NodeState.UNHEALTHY, NodeState.DECOMMISSIONING));
      for (NodeReport report : manager.getClusterNodes(alive).getNodeReports()) {
        webAddresses.put(report.getNodeId().toString(), report.getHttpAddress());
      }
    } finally {
      RPC.stopProxy(manager);
    }
  }

  private @Nullable String fetch(URL url, int maxBytes) throws IOException {
    HttpURLConnection call = open(url);
    try {
      int status = call.getResponseCode();
      // A node that lacks the file redirects to the log server, which has only ended applications'.
      if (status == HttpURLConnection.HTTP_NOT_FOUND || status / 100 == 3) {
        return null;
      }
      if (status != HttpURLConnection.HTTP_OK) {
        throw new IOException(
            "its NodeManager answers HTTP "
                + status
                + (status == HttpURLConnection.HTTP_UNAUTHORIZED
                    ? "; a session needs a keytab to be let in"
                    : ""));
      }
      try (InputStream in = new BufferedInputStream(call.getInputStream())) {
        return new String(in.readNBytes((int) Math.min(maxBytes, readLength(in))), UTF_8);
      }
    } finally {
      call.disconnect();
    }
  }

  /** The file's text comes between a header, which says how long it is, and a footer. */
  private static long readLength(InputStream in) throws IOException {
    ByteArrayOutputStream read = new ByteArrayOutputStream();
    for (int next = in.read(); next >= 0 && read.size() < MAX_HEADER_BYTES; next = in.read()) {
      read.write(next);
      String header = next == '\n' ? read.toString(UTF_8) : "";
      if (header.endsWith(CONTENTS) && header.contains(LENGTH)) {
        return Long.parseLong(
            header.substring(
                header.lastIndexOf(LENGTH) + LENGTH.length(), header.length() - CONTENTS.length()));
      }
    }
    throw new EOFException("its NodeManager's answer is not a log");
  }

  private HttpURLConnection open(URL url) throws IOException {
    if (!user.hasKerberosCredentials()) {
      return configure((HttpURLConnection) url.openConnection());
    }
    try {
      user.checkTGTAndReloginFromKeytab();
      return new AuthenticatedURL(null, this::configure)
          .openConnection(url, new AuthenticatedURL.Token());
    } catch (AuthenticationException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private HttpURLConnection configure(HttpURLConnection call) throws IOException {
    call.setInstanceFollowRedirects(false);
    call.setConnectTimeout(SILENCE_MILLIS);
    call.setReadTimeout(SILENCE_MILLIS);
    return call instanceof HttpsURLConnection ? tls().configure(call) : call;
  }

  private synchronized SSLFactory tls() throws IOException {
    if (tls == null) {
      SSLFactory made = new SSLFactory(SSLFactory.Mode.CLIENT, conf);
      try {
        made.init();
      } catch (GeneralSecurityException e) {
        throw new IOException(e);
      }
      tls = made;
    }
    return tls;
  }

  @Override
  public synchronized void close() {
    if (tls != null) {
      tls.destroy();
    }
  }
}

package dev.reprise.bench.cluster;

import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.xml.sax.InputSource;

/** The ResourceManager's REST API, read as XML because the JDK can parse that. */
public final class ResourceManager {
  private static final int TIMEOUT_MILLIS = 60_000;

  private final String base;

  ResourceManager(int webPort) {
    base = "http://127.0.0.1:" + webPort + "/ws/v1/cluster/";
  }

  public String hadoopVersion() throws IOException {
    return query("info", "//hadoopVersion");
  }

  public int memoryMegabytes() throws IOException {
    return Integer.parseInt(query("metrics", "//totalMB"));
  }

  /** The id of the application that is running; the benchmark runs one at a time. */
  public String runningApplication() throws IOException {
    return query("apps?states=RUNNING", "//app/id");
  }

  /** The id of any application that has not ended, or the empty string. */
  String unfinishedApplication() throws IOException {
    return query("apps?states=NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING", "//app/id");
  }

  public String firstMasterContainer(String application) throws IOException {
    return query("apps/" + application + "/appattempts", "//appAttempt[id = 1]/containerId");
  }

  public int mastersStarted(String application) throws IOException {
    return Integer.parseInt(query("apps/" + application + "/appattempts", "count(//appAttempt)"));
  }

  boolean isIdle(int nodes) throws IOException {
    return Boolean.parseBoolean(
        query(
            "metrics",
            "//appsPending + //appsRunning + //containersAllocated = 0 and //activeNodes = "
                + nodes));
  }

  private String query(String resource, String xpath) throws IOException {
    URLConnection connection = URI.create(base + resource).toURL().openConnection(Proxy.NO_PROXY);
    connection.setRequestProperty("Accept", "application/xml");
    connection.setReadTimeout(TIMEOUT_MILLIS);
    try (InputStream body = connection.getInputStream()) {
      return XPathFactory.newInstance().newXPath().evaluate(xpath, new InputSource(body));
    } catch (XPathExpressionException e) {
      throw new IOException("unreadable answer from " + base + resource, e);
    }
  }
}

package dev.reprise.system.standalone;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.jobs.Gates.Passage;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;

class NodesOverTlsIT extends OnNodes {
  private static final String PASSWORD = "open sesame";

  @Test
  void everyPortUsesTlsWithItsOwnKey() throws Exception {
    url = url.replace("http:", "https:");
    int linePort = Standalone.freePort();
    master(withKey("master", "--line-port", linePort));
    Launched a = box.startNode("a", url, 1, withKey("a"));
    Launched b = box.startNode("b", url, 1, withKey("b"));
    assertThat(box.startNode("plain", url, 1).expectExit(1).lastErrorLine())
        .contains("the session uses TLS, so a node needs a key store too");
    gates.hold("map");
    Launched job = box.probe(url, "out", 4, 2);
    List<Passage> maps = box.awaitPassages(job, "map", 2);
    assertThat(maps.get(0).pid()).as("one on each node").isNotEqualTo(maps.get(1).pid());
    gates.release("map");

    job.expectExit(0);
    box.assertProbeSucceeded("out", 4);
    assertThat(gates.passages("map")).hasSize(4);
    shakeHands(port, "master");
    shakeHands(linePort, "master");
    shakeHands(portOf(a), "a");
    shakeHands(portOf(b), "b");
  }

  private static int portOf(Launched node) throws Exception {
    Matcher name = Pattern.compile(":(\\d+) " + Standalone.JOINED).matcher(node.err());
    assertThat(name.find()).isTrue();
    return Integer.parseInt(name.group(1));
  }

  /** Makes a key, and adds the options that name it. */
  private Object[] withKey(String name, Object... more) throws Exception {
    ProcessBuilder keytool =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
            "-genkeypair",
            "-keyalg",
            "EC",
            "-dname",
            "CN=" + name,
            "-storepass",
            PASSWORD,
            "-keystore",
            keyStore(name).toString());
    try (Launched making = new Launched(keytool, box.folder)) {
      making.expectExit(0);
    }
    Path password = Files.writeString(box.folder.resolve(name + ".password"), PASSWORD + "\n");
    List<Object> options =
        new ArrayList<>(
            List.of("--key-store", keyStore(name), "--key-store-password-file", password));
    options.addAll(List.of(more));
    return options.toArray();
  }

  private Path keyStore(String name) {
    return box.folder.resolve(name + ".p12");
  }

  private void shakeHands(int port, String key) throws Exception {
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(KeyStore.getInstance(keyStore(key).toFile(), PASSWORD.toCharArray()));
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    try (SSLSocket socket =
        (SSLSocket)
            context.getSocketFactory().createSocket(InetAddress.getLoopbackAddress(), port)) {
      assertThat(socket.getSession().getPeerPrincipal().getName()).isEqualTo("CN=" + key);
    }
  }
}

package dev.reprise.system.yarn;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.kerby.kerberos.kerb.client.KrbClient;

/** A Kerberos realm on loopback, and what a cluster and its users need in order to belong to it. */
final class Realm implements AutoCloseable {
  /** Shared by all daemons, since they share a JVM and with it a login. */
  private static final String DAEMON = "hadoop/localhost";

  private static final String WEB = "HTTP/localhost";
  private static final String SETTINGS = "secure-cluster.xml";

  private final Path folder = Path.of("target/realm").toAbsolutePath();
  private final Path daemonKeytab = folder.resolve("daemon.keytab");
  private final MiniKdc kdc;

  Realm() throws Exception {
    FileUtil.fullyDelete(folder.toFile());
    Properties settings = MiniKdc.createConf();
    settings.setProperty(MiniKdc.KDC_BIND_ADDRESS, "127.0.0.1");
    kdc = new MiniKdc(settings, Files.createDirectories(folder).toFile());
    kdc.start();
    kdc.createPrincipal(daemonKeytab.toFile(), DAEMON, WEB);
  }

  /** Turns Hadoop's security on for the rest of this JVM's life. */
  void logInAsDaemon() throws IOException {
    // A node's localizer reads only the default resources. Of those, the last one wins.
    HdfsConfiguration.init();
    Configuration.addDefaultResource(SETTINGS);
    UserGroupInformation.setConfiguration(new Configuration());
    UserGroupInformation.loginUserFromKeytab(principal(DAEMON), daemonKeytab.toString());
  }

  Map<String, String> clusterSettings() throws IOException {
    Map<String, String> settings = new HashMap<>();
    Configuration fixed = new Configuration(false);
    fixed.addResource(SETTINGS);
    fixed.forEach(setting -> settings.put(setting.getKey(), setting.getValue()));
    for (String daemon : List.of("dfs.namenode", "dfs.datanode")) {
      settings.put(daemon + ".kerberos.principal", principal(DAEMON));
      settings.put(daemon + ".keytab.file", daemonKeytab.toString());
    }
    for (String daemon : List.of("yarn.resourcemanager", "yarn.nodemanager")) {
      settings.put(daemon + ".principal", principal(DAEMON));
      settings.put(daemon + ".keytab", daemonKeytab.toString());
    }
    settings.put("dfs.web.authentication.kerberos.principal", principal(WEB));
    settings.put("yarn.nodemanager.admin-env.JAVA_TOOL_OPTIONS", optionFor(confWithoutKdc()));
    return settings;
  }

  /** Adds a user and does what {@code kinit} does. Returns the variables of the user's shell. */
  Map<String, String> signIn(String user) throws Exception {
    String password = user + "-password";
    kdc.createPrincipal(user, password);
    KrbClient client = new KrbClient(kdc.getKrb5conf().getParentFile());
    client.init();
    client.storeTicket(client.requestTgt(principal(user), password), cacheOf(user).toFile());
    return shellOf(user);
  }

  /** Adds a principal that stands for the user, and returns the options that log in as it. */
  List<String> keytabOptions(String user) throws Exception {
    Path keytab = folder.resolve(user + ".keytab");
    kdc.createPrincipal(keytab.toFile(), user + "/localhost");
    return List.of("--principal=" + principal(user + "/localhost"), "--keytab=" + keytab);
  }

  /** Lets a JVM in a container find the KDC. */
  String kdcOption() {
    return optionFor(kdc.getKrb5conf().toPath());
  }

  /** The variables of a shell whose user has no ticket. */
  Map<String, String> withoutTicket() {
    return shellOf("nobody");
  }

  private Map<String, String> shellOf(String user) {
    return Map.of(
        "JAVA_TOOL_OPTIONS",
        optionFor(kdc.getKrb5conf().toPath()),
        "KRB5CCNAME",
        cacheOf(user).toString());
  }

  /**
   * Containers run as the tests' own user, who can read every keytab and ticket. They are told the
   * realm's name but not where its KDC is, so only their tokens can let them in.
   */
  private Path confWithoutKdc() throws IOException {
    return Files.write(
        folder.resolve("containers.conf"),
        List.of("[libdefaults]", "default_realm = " + kdc.getRealm(), "dns_lookup_kdc = false"));
  }

  private static String optionFor(Path krb5Conf) {
    return "-Djava.security.krb5.conf=" + krb5Conf;
  }

  private Path cacheOf(String user) {
    return folder.resolve(user + ".tickets");
  }

  private String principal(String name) {
    return name + "@" + kdc.getRealm();
  }

  @Override
  public void close() {
    kdc.stop();
  }
}

package dev.reprise.system.yarn;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Hadoop as a cluster's machines have it: a folder of jars, and a folder of settings. */
record Installation(Path folder) {
  private static final Pattern TEST_JAR =
      Pattern.compile(
          "(junit|opentest4j|assertj|awaitility|hamcrest|mockito|byte-buddy|surefire|reprise).*"
              + "|.*-tests\\.jar");

  Path confFolder() {
    return folder.resolve("conf");
  }

  /** What a program on one of the machines would load. */
  Configuration settings() {
    Configuration conf = new JobConf();
    conf.addResource(new org.apache.hadoop.fs.Path(confFolder().resolve("core-site.xml").toUri()));
    return conf;
  }

  /** It holds no test class, so a job's classes can only come from the job's own jars. */
  String classPath() {
    return confFolder() + File.pathSeparator + folder.resolve("lib/*");
  }

  /**
   * Installs a cluster on free ports. Only these settings are written: one that the mini clusters
   * add, {@code yarn.is.minicluster}, would give containers the client's class path.
   */
  Configuration install(String fileSystem, Map<String, String> settings) throws IOException {
    linkJars();
    Configuration site = new Configuration(false);
    try (InputStream in = Installation.class.getResourceAsStream("/cluster.properties")) {
      Properties fixed = new Properties();
      fixed.load(in);
      fixed.stringPropertyNames().forEach(key -> site.set(key, fixed.getProperty(key)));
    }
    site.set("fs.defaultFS", fileSystem);
    site.set("hadoop.tmp.dir", folder.resolve("tmp").toString());
    site.set(YarnConfiguration.FS_RM_STATE_STORE_URI, folder.resolve("rm").toUri().toString());
    site.set(YarnConfiguration.NM_ADMIN_USER_ENV, "JAVA_HOME=" + System.getProperty("java.home"));
    site.set(YarnConfiguration.YARN_APPLICATION_CLASSPATH, classPath());
    site.set("mapreduce.application.classpath", classPath());
    for (String service : YarnConfiguration.getServiceAddressConfKeys(site)) {
      site.set(service, closedAddress());
    }
    settings.forEach(site::set);

    Files.createDirectories(confFolder());
    // Some defaults are loaded after core-site.xml, and would displace its values.
    for (String name : List.of("core", "hdfs", "yarn", "mapred")) {
      try (OutputStream out = Files.newOutputStream(confFolder().resolve(name + "-site.xml"))) {
        site.writeXml(out);
      }
    }
    try (InputStream in = Installation.class.getResourceAsStream("/client-log4j.properties")) {
      Files.copy(in, confFolder().resolve("log4j.properties"));
    }
    return site;
  }

  /** A loopback address on which nothing listens. */
  static String closedAddress() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return "127.0.0.1:" + socket.getLocalPort();
    }
  }

  private void linkJars() throws IOException {
    Path lib = Files.createDirectories(folder.resolve("lib"));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      String name = new File(entry).getName();
      if (name.endsWith(".jar") && !TEST_JAR.matcher(name).matches()) {
        Files.createSymbolicLink(lib.resolve(name), Path.of(entry).toAbsolutePath());
      }
    }
  }
}

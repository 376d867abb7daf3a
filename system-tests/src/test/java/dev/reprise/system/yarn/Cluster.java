package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.until;

import dev.reprise.system.RepriseCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileUtil;

/** HDFS and YARN in this JVM. Its folder is kept until the next run, for the containers' logs. */
record Cluster(Installation installation, Hdfs hdfs, Yarn yarn, String repriseClassPath)
    implements AutoCloseable {
  /** Where the user's staging folders, uploads and histories are. */
  static final String USER_AREA = "/staging/" + System.getProperty("user.name");

  static Cluster start() throws IOException, InterruptedException {
    // Both nodes are on one host, so only their ports let a job prefer or shun one.
    return start("cluster", Map.of("yarn.scheduler.include-port-in-node-name", "true"));
  }

  /** With settings that HDFS, YARN and their clients all get. */
  static Cluster start(String name, Map<String, String> settings)
      throws IOException, InterruptedException {
    Path folder = Path.of("target", name).toAbsolutePath();
    FileUtil.fullyDelete(folder.toFile());
    Files.createDirectories(folder);
    String reprise = new RepriseCommand(folder).run(0, "classpath").out().strip();
    Installation installation = new Installation(folder);
    Hdfs hdfs = new Hdfs(folder.resolve("hdfs"), settings);
    Yarn yarn = new Yarn(folder, installation.install(hdfs.uri(), settings));
    return new Cluster(installation, hdfs, yarn, reprise);
  }

  /** Waits until no application is unfinished and no container's process is left. */
  void awaitIdle() {
    until("every application has ended", () -> yarn.unfinishedApplications().isEmpty());
    until("no container's process is left", () -> containerProcesses().isEmpty());
  }

  /** Undoes whatever a test did, wherever it stopped. */
  void reset() throws IOException, InterruptedException {
    SteeredExecutor.reset();
    hdfs.restoreDataNodes();
    yarn.restoreResourceManager();
    yarn.restoreNodes();
    yarn.killApplications();
    awaitIdle();
  }

  /** Asks the system, since an orphan is by definition unknown to the nodes. */
  private List<ProcessHandle> containerProcesses() {
    String mark = "-Dyarn.app.container.log.dir=" + installation.folder();
    return ProcessHandle.allProcesses()
        .filter(process -> process.info().commandLine().orElse("").contains(mark))
        .toList();
  }

  @Override
  public void close() {
    yarn.close();
    hdfs.close();
  }
}

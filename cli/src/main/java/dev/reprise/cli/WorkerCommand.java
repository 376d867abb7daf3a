package dev.reprise.cli;

import dev.reprise.engine.MasterSearch;
import dev.reprise.engine.rest.SessionKeys;
import dev.reprise.engine.rest.UrlAccess;
import dev.reprise.engine.standalone.NodeAgent;
import dev.reprise.engine.standalone.NodeFolder;
import dev.reprise.engine.standalone.NodeSetting;
import dev.reprise.mapreduce.shuffle.MapReduceNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "worker", description = "Runs workers on this machine for a master without YARN.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class WorkerCommand implements Callable<Integer> {
  private static final int MAX_SLOTS = 9_999;

  @Option(
      names = "--master",
      required = true,
      paramLabel = "URL[,URL]",
      description = "The session's master, and any that stand by.")
  private String masters;

  @Option(
      names = "--slots",
      paramLabel = "N",
      description = "The most workers at a time. Default: the cores.")
  private int slots = Runtime.getRuntime().availableProcessors();

  @Option(
      names = "--dir",
      paramLabel = "FOLDER",
      description = "Holds job files, map output and logs. Default: in ~/.reprise/nodes.")
  private @Nullable Path folder;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "The port on which it serves map output. Default: any.")
  private int port;

  @Option(
      names = "--session-file",
      paramLabel = "FILE",
      description =
          "A copy of the master's key file. Default: the variable "
              + SessionKeys.FILE_VARIABLE
              + ", or the one in ~/.reprise/sessions.")
  private @Nullable Path sessionFile;

  @Option(
      names = "--master-timeout",
      paramLabel = "TIME",
      converter = TimeConverter.class,
      description = "Ends the node after this long without a master. Default: 20m.")
  private Duration patience = MasterSearch.PATIENCE;

  @Option(
      names = "--log-mb",
      paramLabel = "N",
      description = "The space for old logs, in MB. Default: ${DEFAULT-VALUE}.")
  private int logMegabytes = 1_024;

  @Mixin private ListenOptions listen;
  @Mixin private KeyStoreOptions options;

  @Override
  public Integer call() throws IOException, InterruptedException {
    check();
    UrlAccess session = new UrlAccess(masters, sessionFile);
    NodeSetting setting =
        new NodeSetting(
            listen.host(),
            listen.bindHost(),
            port,
            options.tls(),
            slots,
            patience,
            (long) logMegabytes << 20);
    Consumer<String> narrator = System.err::println;
    try (NodeAgent agent = new NodeAgent(session, claimFolder(), setting, narrator)) {
      Runtime.getRuntime().addShutdownHook(new Thread(agent::close, "reprise-leave"));
      String reason = agent.run(store -> new MapReduceNode(new Configuration(), store));
      narrator.accept("The session has ended, because " + reason);
    }
    return 0;
  }

  private void check() {
    options.check();
    options.refuseIf(slots < 1 || slots > MAX_SLOTS, "--slots must be from 1 to " + MAX_SLOTS);
    options.refuseIf(
        port < 0 || port > ListenOptions.MAX_PORT,
        "a port is a number from 0 to " + ListenOptions.MAX_PORT);
    options.refuseIf(patience.toSeconds() < 1, "--master-timeout must be at least 1s");
    options.refuseIf(logMegabytes < 1, "--log-mb must be at least 1");
  }

  private NodeFolder claimFolder() throws IOException {
    return folder != null
        ? NodeFolder.claim(folder)
        : NodeFolder.claimAny(SessionKeys.ofUser().folder().resolveSibling("nodes"), machineName());
  }

  /** Machines may share a home folder. */
  private static String machineName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "localhost";
    }
  }
}

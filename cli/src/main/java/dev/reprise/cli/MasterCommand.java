package dev.reprise.cli;

import com.google.protobuf.ByteString;
import dev.reprise.engine.Services;
import dev.reprise.engine.master.Endpoint;
import dev.reprise.engine.rest.SessionKeys;
import dev.reprise.engine.session.SessionSetting;
import dev.reprise.engine.standalone.SessionFolder;
import dev.reprise.engine.standalone.StandaloneMaster;
import dev.reprise.engine.wire.Tls;
import dev.reprise.mapreduce.session.MapReduceKind;
import dev.reprise.recovery.HadoopFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.ShutdownHookManager;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "master", description = "Runs a session's master without YARN, and prints its URL.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class MasterCommand implements Callable<Integer> {
  @Option(
      names = "--dir",
      required = true,
      paramLabel = "FOLDER",
      description = "Holds the journal, blobs and histories. A local path, or an hdfs:// URL.")
  private String folder;

  @Option(
      names = "--local-dir",
      paramLabel = "FOLDER",
      description =
          "A local place for RocksDB and scratch files. Default: in a local --dir,"
              + " or else ~/.reprise/masters.")
  private @Nullable Path localRoot;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "The port in its URL; 0 is any. Default: ${DEFAULT-VALUE}.")
  private int port = 8270;

  @Option(
      names = "--line-port",
      paramLabel = "PORT",
      description = "The port to which that URL sends workers and clients. Default: any.")
  private int linePort;

  @Option(
      names = "--zookeeper",
      paramLabel = "CONNECT",
      description = "Servers through which the folder's masters elect a leader: host:2181,...")
  private @Nullable String zooKeeper;

  @Option(
      names = "--zookeeper-timeout",
      paramLabel = "TIME",
      converter = TimeConverter.class,
      description = "How long ZooKeeper waits for a silent leader. Default: 10s.")
  private Duration zooKeeperTimeout = Duration.ofSeconds(10);

  @Mixin private ListenOptions listen;
  @Mixin private SessionOptions options;

  @Override
  public Integer call() throws IOException {
    check();
    Endpoint endpoint =
        new Endpoint(listen.host(), listen.bindHost(), List.of(linePort), false, options.tls(), 0);
    Configuration conf = new Configuration();
    HadoopFolder.closeFilesPromptly(conf);
    SessionFolder session =
        new SessionFolder(
            location(conf), name -> HadoopFolder.at(new org.apache.hadoop.fs.Path(name), conf));
    try (Services services = new Services()) {
      CompletableFuture<Void> closed = new CompletableFuture<>();
      services.onClose(() -> closed.complete(null));
      session.claim(zooKeeper != null, services);
      Path home = Path.of(System.getProperty("user.home"));
      Path local =
          session.claimLocal(
              localRoot == null ? session.defaultLocalRoot(home) : localRoot.toAbsolutePath(),
              services);
      StandaloneMaster master =
          new StandaloneMaster(
              new StandaloneMaster.Setup(session, local, endpoint, port, setting(session, conf)));
      stopOnSignal(master, closed);
      StandaloneMaster.Herald herald = (url, secret) -> announce(url, secret, endpoint.tls());
      Optional<String> end =
          zooKeeper == null
              ? master.runAlone(herald)
              : master.runElected(zooKeeper, zooKeeperTimeout, herald);
      if (end.isPresent()) {
        SessionKeys.ofUser().remove(master.url());
      }
      System.err.println(
          end.map(reason -> "The session has ended, because " + reason)
              .orElse("Stopped. Unfinished jobs are left to the next master."));
    }
    return 0;
  }

  private void check() {
    options.check();
    options.refuseIf(folder.isBlank(), "--dir names no folder");
    options.refuseIf(
        Math.min(port, linePort) < 0 || Math.max(port, linePort) > ListenOptions.MAX_PORT,
        "a port is a number from 0 to " + ListenOptions.MAX_PORT);
    options.refuseIf(port != 0 && port == linePort, "--port and --line-port must differ");
    options.refuseIf(zooKeeper != null && zooKeeper.isBlank(), "--zookeeper names no server");
    options.refuseIf(
        zooKeeperTimeout.toSeconds() < 1 || zooKeeperTimeout.toHours() > 0,
        "--zookeeper-timeout must be at least 1s and less than 1h");
  }

  /** With its scheme, since clients read a job's history folder under settings of their own. */
  private String location(Configuration conf) throws IOException {
    if (!folder.matches("(?s)[A-Za-z][A-Za-z0-9+.-]*:/.*")) {
      return "file:" + Path.of(folder).toAbsolutePath().normalize();
    }
    String scheme = folder.substring(0, folder.indexOf(':')).toLowerCase(Locale.ROOT);
    options.refuseIf(
        !List.of("file", "hdfs", "viewfs").contains(scheme),
        "--dir must be local or on HDFS, where a journal can be fenced, but is " + folder);
    org.apache.hadoop.fs.Path path =
        new org.apache.hadoop.fs.Path(scheme + folder.substring(scheme.length()));
    return path.getFileSystem(conf).makeQualified(path).toString();
  }

  private SessionSetting setting(SessionFolder session, Configuration conf) throws IOException {
    MapReduceKind mapReduce = MapReduceKind.standalone(conf);
    return new SessionSetting(
        mapReduce.defaultPool(),
        options.minWorkers,
        options.maxWorkers,
        options.workerIdle,
        options.idleTimeout,
        options.retainedJobs,
        UserGroupInformation.getCurrentUser().getShortUserName(),
        session.history(),
        true,
        List.of(mapReduce));
  }

  /** Before Hadoop closes its file systems, on which the journal may lie. */
  private static void stopOnSignal(StandaloneMaster master, CompletableFuture<Void> closed) {
    ShutdownHookManager.get()
        .addShutdownHook(
            () -> {
              master.stop();
              closed.join();
            },
            FileSystem.SHUTDOWN_HOOK_PRIORITY + 10,
            1,
            TimeUnit.MINUTES);
  }

  private static void announce(String url, byte[] secret, @Nullable Tls tls) throws IOException {
    Path key =
        SessionKeys.ofUser().save(url, secret, tls == null ? ByteString.EMPTY : tls.certificate());
    System.err.println("The key to this session is in " + key);
    System.out.println(url);
  }
}

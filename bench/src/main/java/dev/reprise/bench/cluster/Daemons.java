package dev.reprise.bench.cluster;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.reprise.bench.support.BenchFailure;
import dev.reprise.bench.support.Folders;
import dev.reprise.bench.support.Progress;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;

/** Starts Hadoop's daemons from a clean state, and stops them however the benchmark ends. */
final class Daemons {
  private final ClusterScript script;
  private final ClusterSettings settings;
  private final Children children;
  private final FileChannel folderLock;
  private boolean stopped;

  /** Claims the folder. Without the lock, stopping could end another benchmark's cluster. */
  Daemons(ClusterScript script, Children children) throws IOException {
    this.script = script;
    this.settings = script.settings();
    this.children = children;
    Files.createDirectories(settings.folder());
    folderLock = FileChannel.open(settings.folder().resolve("lock"), CREATE, WRITE);
    if (folderLock.tryLock() == null) {
      folderLock.close();
      throw new BenchFailure(
          "another benchmark is using " + settings.folder() + "; wait, or pass --dir and --port");
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::stop, "stop-cluster"));
  }

  void start() throws IOException, InterruptedException {
    Folders.recreate(settings.logs());
    Folders.recreate(settings.scratch());
    // A benchmark that died by kill -9 has left its cluster running.
    children.start("cluster-down", script.command("down")).await();
    Folders.delete(settings.hadoopFolder().resolve("data"));
    Folders.delete(settings.hadoopFolder().resolve("logs"));
    requireFreePorts();
    Progress.say("starting Hadoop in " + settings.folder());
    children.start("cluster-up", script.command("up")).await();
  }

  /** Synchronized, so that the shutdown hook waits for a stop that is under way. */
  synchronized void stop() {
    if (stopped) {
      return;
    }
    stopped = true;
    children.stop();
    Progress.say("stopping Hadoop");
    ProcessBuilder down = script.command("down").inheritIO();
    // In its own session, a second Ctrl-C does not reach it.
    down.command().add(0, "setsid");
    try (folderLock) {
      if (down.start().onExit().join().exitValue() != 0) {
        throw new IOException("the cluster script failed");
      }
    } catch (IOException e) {
      Progress.say("could not stop Hadoop in " + settings.hadoopFolder() + ": " + e.getMessage());
    }
  }

  /** Otherwise our DataNode and NodeManagers could join whichever cluster holds the ports. */
  private void requireFreePorts() throws IOException {
    for (int offset = 0; offset < ClusterSettings.PORTS; offset++) {
      int port = settings.firstPort() + offset;
      try {
        new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
      } catch (BindException e) {
        throw new BenchFailure("port " + port + " is not free; choose others with --port", e);
      }
    }
  }
}

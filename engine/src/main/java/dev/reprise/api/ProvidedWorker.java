package dev.reprise.api;

import dev.reprise.engine.MasterSearch;
import dev.reprise.engine.session.SessionSetting;
import dev.reprise.engine.worker.Identity;
import dev.reprise.engine.worker.WorkerProcess;
import dev.reprise.recovery.Rendezvous;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.function.Supplier;

/** What a JVM does that the provider of a {@link Target#provided} has started. */
public final class ProvidedWorker {

  private ProvidedWorker() {}

  /**
   * Takes this JVM over, and ends it when the master is done with it or has been away for 20
   * minutes.
   *
   * @param id as the provider reports it, and never used again
   * @param node as the provider reports it
   * @param secret the one that the provider was given
   * @param master asked before each dial, since the next master has another port
   * @param folder for the files of jobs; the engine's workers on one node may share it
   */
  public static void run(
      String id, String node, byte[] secret, Supplier<InetSocketAddress> master, Path folder)
      throws InterruptedException {
    WorkerProcess.run(
        new Identity(id, node, SessionSetting.DEFAULT_POOL, 1),
        secret,
        () -> {
          InetSocketAddress address = master.get();
          return new Rendezvous.Address(0, address.getHostString(), address.getPort());
        },
        MasterSearch.PATIENCE,
        folder);
  }
}

package dev.reprise.engine.standalone;

import dev.reprise.decide.Policy;
import dev.reprise.engine.Services;
import dev.reprise.engine.client.MasterCall;
import dev.reprise.engine.master.Endpoint;
import dev.reprise.engine.master.Master;
import dev.reprise.engine.rest.RestServer;
import dev.reprise.engine.session.Session;
import dev.reprise.engine.session.SessionSetting;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.KillJob;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.StartMaster;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.nio.file.Path;

/** Leads a throwaway session for a moment, so that a takeover finds its classes loaded. */
final class Rehearsal {
  private static final String NAME = "rehearsal";

  private Rehearsal() {}

  /** Listens on loopback alone, and leaves nothing in the folder. */
  static void hold(Path folder, SessionSetting setting) throws IOException {
    new LocalFolder(folder).deleteAll();
    try (Services services = new Services()) {
      services.onClose(new LocalFolder(folder)::deleteAllOrWarn);
      LocalFolder journal = new LocalFolder(folder.resolve("journal"));
      journal.make();
      byte[] secret = Rendezvous.ensureSecret(journal);
      NodeResources nodes = new NodeResources();
      Session session =
          services.add(
              Session.start(
                  new Master.Site(
                      journal,
                      folder.resolve("store"),
                      Endpoint.loopback(),
                      StartMaster.getDefaultInstance(),
                      anywhere -> new LocalFolder(folder.resolve("history"))),
                  new Session.Storage(
                      new LocalFolder(folder.resolve("blobs")), folder.resolve("scratch")),
                  Policy.DEFAULT,
                  setting,
                  nodes));
      services
          .add(RestServer.bind(Endpoint.loopback(), 0, secret))
          .serve(session, nodes, folder.resolve("jobs"));
      session
          .dispatcher()
          .submit(
              JobSpec.newBuilder()
                  .setId(NAME)
                  .addStages(
                      StageSpec.newBuilder()
                          .setName(NAME)
                          .setRunner(NAME)
                          .setTasks(1)
                          .setMaxAttempts(1))
                  .build());
      try (MasterCall call = new MasterCall(session.master().address(), secret)) {
        call.kill(KillJob.newBuilder().setJob(NAME).setReason(NAME).build());
      }
    }
  }
}

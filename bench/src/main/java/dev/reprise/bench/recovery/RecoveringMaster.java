package dev.reprise.bench.recovery;

import dev.reprise.decide.Backlog;
import dev.reprise.decide.Policy;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.engine.Services;
import dev.reprise.engine.local.StateFolder;
import dev.reprise.engine.master.Endpoint;
import dev.reprise.engine.master.Master;
import dev.reprise.proto.AttemptCounts;
import dev.reprise.proto.StartMaster;
import dev.reprise.state.Summaries;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A whole master, without workers, that prints what it has recovered. */
final class RecoveringMaster implements ResourceProvider {
  private RecoveringMaster() {}

  /** The argument is a folder that holds a journal and no store. */
  public static void main(String[] args) throws IOException {
    StateFolder state = new StateFolder(Path.of(args[0]));
    Master.Site site =
        new Master.Site(
            state.journal(),
            state.store(),
            Endpoint.loopback(),
            StartMaster.getDefaultInstance(),
            folder -> state.journal());
    try (Master master = Master.start(site, Policy.DEFAULT, new RecoveringMaster())) {
      AttemptCounts attempts =
          Services.await(master.inspect(Summaries::of)).getJobs(0).getAttempts();
      System.out.println(attempts.getSucceeded() + " " + attempts.getRunning());
    }
  }

  @Override
  public void start(Context context) {}

  @Override
  public void update(List<String> released, List<Backlog.Demand> demand) {}

  @Override
  public void close() {}
}

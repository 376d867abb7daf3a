package dev.reprise.engine.master;

import dev.reprise.decide.Backlog;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.engine.Services;
import dev.reprise.engine.local.LocalWorkers;
import dev.reprise.engine.local.StateFolder;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Real worker processes that closing their master leaves running, as a crash does. */
public final class OutlivingWorkers implements ResourceProvider {
  private final LocalWorkers workers;

  /** They end with the services. */
  public OutlivingWorkers(StateFolder state, int capacity, Services services) {
    LocalWorkers.Jvm jvm =
        new LocalWorkers.Jvm(
            List.of("-XX:+UseSerialGC"),
            Map.of("CLASSPATH", System.getProperty("java.class.path")),
            Duration.ofMinutes(2));
    workers = services.add(new LocalWorkers(state, capacity, (demand, home) -> jvm));
  }

  @Override
  public void start(Context context) throws IOException {
    workers.start(context);
  }

  @Override
  public void update(List<String> released, List<Backlog.Demand> demand) {
    workers.update(released, demand);
  }

  @Override
  public int room() {
    return workers.room();
  }

  @Override
  public void close() {}
}

package dev.reprise.engine.embedded;

import dev.reprise.decide.Policy;
import dev.reprise.engine.MasterSearch;
import dev.reprise.engine.RefusedException;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.engine.Services;
import dev.reprise.engine.WorkerLogs;
import dev.reprise.engine.blob.BlobStore;
import dev.reprise.engine.blob.Blobs;
import dev.reprise.engine.local.LocalWorkers;
import dev.reprise.engine.local.StateFolder;
import dev.reprise.engine.master.Endpoint;
import dev.reprise.engine.master.Master;
import dev.reprise.engine.page.MasterPage;
import dev.reprise.engine.page.PageLogs;
import dev.reprise.engine.page.PageServer;
import dev.reprise.engine.session.Session;
import dev.reprise.engine.session.SessionSetting;
import dev.reprise.proto.Event;
import dev.reprise.proto.KillJob;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.StartMaster;
import dev.reprise.proto.Summary;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.recovery.Rendezvous;
import dev.reprise.state.Summaries;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** A session in this process, on a local folder. */
public final class Embedded implements Backend {
  private static final int MAX_WORKERS = 10_000;

  private final Services services = new Services();
  private final Session session;
  private final Path logs;
  private @Nullable PageServer page;

  private interface Provider {
    ResourceProvider make(StateFolder state) throws IOException;
  }

  private Embedded(
      Path folder, Endpoint endpoint, int minWorkers, int maxWorkers, Provider provider)
      throws IOException {
    if (maxWorkers < 1 || maxWorkers > MAX_WORKERS) {
      throw new IllegalArgumentException(
          "an engine has 1 to " + MAX_WORKERS + " workers, not " + maxWorkers);
    }
    StateFolder state = new StateFolder(folder);
    logs = state.logs();
    if (Files.exists(state.jobs())) {
      throw new RefusedException(
          state.root() + " is the state folder of a MapReduce run; name another");
    }
    if (Files.exists(state.application())) {
      throw new RefusedException(
          state.root() + " belongs to an engine on YARN, which has its jobs; name another");
    }
    try {
      services.add(state.claim());
      Master.Site site =
          new Master.Site(
              state.journal(),
              state.store(),
              endpoint,
              StartMaster.newBuilder().setPlace("process " + ProcessHandle.current().pid()).build(),
              name -> new LocalFolder(Path.of(name)));
      SessionSetting setting =
          new SessionSetting(
              PoolSpec.newBuilder().setName(SessionSetting.DEFAULT_POOL).build(),
              minWorkers,
              maxWorkers,
              SessionSetting.DEFAULT_WORKER_IDLE,
              Duration.ZERO,
              SessionSetting.DEFAULT_RETAINED_JOBS,
              System.getProperty("user.name"),
              state.root().resolve("history").toString(),
              true,
              List.of());
      session =
          services.add(
              Session.start(
                  site,
                  new Session.Storage(state.blobs(), state.root().resolve("scratch")),
                  Policy.DEFAULT,
                  setting,
                  provider.make(state)));
    } catch (IOException | RuntimeException e) {
      services.close();
      throw e;
    }
  }

  public static Embedded onThreads(Path folder, int count) throws IOException {
    return new Embedded(
        folder,
        Endpoint.none(),
        count,
        count,
        state -> new ThreadWorkers(state, count, state.blobs()));
  }

  public static Embedded onLocalWorkers(Path folder, int min, int max, List<String> jvmOptions)
      throws IOException {
    String classPath =
        ClassPaths.own(List.of(Embedded.class)).stream()
            .map(Path::toString)
            .collect(Collectors.joining(File.pathSeparator));
    return new Embedded(
        folder,
        Endpoint.loopback(),
        min,
        max,
        state -> {
          List<String> options =
              new ArrayList<>(List.of("-D" + WorkerLogs.FOLDER_PROPERTY + "=" + state.logs()));
          options.addAll(jvmOptions);
          return new LocalWorkers(
              state,
              max,
              (demand, home) ->
                  new LocalWorkers.Jvm(
                      options, Map.of("CLASSPATH", classPath), MasterSearch.PATIENCE));
        });
  }

  /** Its lines are encrypted, since they may cross a network. */
  public static Embedded provided(
      Path folder, String host, Function<byte[], ResourceProvider> provider) throws IOException {
    return new Embedded(
        folder,
        new Endpoint(host, host, List.of(0), true, null, 0),
        0,
        MAX_WORKERS,
        state -> provider.apply(Rendezvous.ensureSecret(state.journal())));
  }

  @Override
  public boolean needsClasses() {
    return false;
  }

  @Override
  public void submit(Submission job) throws IOException {
    for (Map.Entry<String, Blobs.Source> blob : job.blobs().entrySet()) {
      if (!session.blobs().touch(blob.getKey())) {
        try (BlobStore.Upload upload = session.blobs().begin(blob.getKey());
            InputStream in = blob.getValue().open()) {
          for (byte[] chunk = in.readNBytes(Blobs.CHUNK_BYTES);
              chunk.length > 0;
              chunk = in.readNBytes(Blobs.CHUNK_BYTES)) {
            upload.append(chunk);
          }
          upload.finish();
        }
      }
    }
    session.dispatcher().submit(job.spec());
  }

  @Override
  public Flux<Event> events(String job, long after) {
    return session.master().events(job, after);
  }

  @Override
  public String kill(KillJob request) throws IOException {
    return session.master().kill(request);
  }

  @Override
  public Summary jobs() throws IOException {
    return Services.await(session.master().<Summary>inspect(Summaries::of));
  }

  @Override
  public synchronized URI page() throws IOException {
    if (page == null) {
      page =
          services.add(
              PageServer.onLoopback(MasterPage.of(session.master(), PageLogs.inFolder(logs)), 0));
    }
    return URI.create(page.url());
  }

  @Override
  public void close() {
    services.close();
  }
}

package dev.reprise.guest;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.ProvidedWorker;
import dev.reprise.decide.Backlog;
import dev.reprise.engine.ResourceProvider;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** A provider of up to two child JVMs, which get their secret on standard input. */
public final class ChildWorkers implements ResourceProvider {
  private static final String NODE = "here";
  private static final int CAPACITY = 2;

  private final Path folder;
  private final byte[] secret;
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private volatile @Nullable Context master;

  // These belong to the thread.
  private final Map<String, Process> counted = new HashMap<>();
  private int launches;

  ChildWorkers(Path folder, byte[] secret) {
    this.folder = folder;
    this.secret = secret;
  }

  /** A worker. The arguments are its id, its master's host and port, and its folder. */
  public static void main(String[] args) throws IOException, InterruptedException {
    InetSocketAddress master = new InetSocketAddress(args[1], Integer.parseInt(args[2]));
    ProvidedWorker.run(args[0], NODE, System.in.readAllBytes(), () -> master, Path.of(args[3]));
  }

  @Override
  public void start(Context context) {
    master = context;
    context.knownWorkers().forEach(id -> context.exited(id, "has lost its master", false, false));
  }

  @Override
  public void update(List<String> released, List<Backlog.Demand> demand) {
    thread.execute(
        () -> {
          released.forEach(
              id -> Optional.ofNullable(counted.remove(id)).ifPresent(Process::destroyForcibly));
          for (Backlog.Demand wanted : demand) {
            try {
              while (counted.size() < Math.min(CAPACITY, wanted.workers())) {
                launch(wanted.pool().getName());
              }
            } catch (IOException e) {
              requireNonNull(master).refuse(wanted.pool().getName(), e.toString());
            }
          }
        });
  }

  private void launch(String pool) throws IOException {
    Context news = requireNonNull(master);
    String id = "child-" + news.address().epoch() + "-" + ++launches;
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                ChildWorkers.class.getName(),
                id,
                news.address().host(),
                Integer.toString(news.address().port()),
                folder.resolve("node").toString())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve(id + ".log").toFile())
            .start();
    counted.put(id, child);
    news.launched(id, NODE, pool);
    var unused = child.onExit().thenRun(() -> news.exited(id, "exited", true, true));
    try (OutputStream in = child.getOutputStream()) {
      in.write(secret);
    }
  }

  @Override
  public int room() {
    return CAPACITY;
  }

  @Override
  public void close() {
    thread.execute(() -> counted.values().forEach(Process::destroyForcibly));
    thread.shutdown();
  }
}

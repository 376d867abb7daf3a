package dev.reprise.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.api.Engine;
import dev.reprise.api.Graph;
import dev.reprise.api.JobHandle;
import dev.reprise.api.JobResult;
import dev.reprise.api.Stage;
import dev.reprise.api.Target;
import dev.reprise.engine.RefusedException;
import dev.reprise.proto.Event;
import dev.reprise.yarn.api.OnYarn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs the same jobs on any target, and prints what came of them. */
public final class Guest {
  private final Engine engine;
  private final Path folder;

  private Guest(Engine engine, Path folder) {
    this.engine = engine;
    this.folder = folder;
  }

  /** The arguments are a folder, a target, and the jobs to run. */
  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0]);
    try (Engine engine = Engine.open(folder.resolve("state"), target(args[1], folder))) {
      for (String job : List.of(args).subList(2, args.length)) {
        System.out.println(job + ": " + new Guest(engine, folder).run(job));
      }
    }
  }

  private static Target target(String name, Path folder) {
    return switch (name) {
      case "provided" -> Target.provided("127.0.0.1", secret -> new ChildWorkers(folder, secret));
      case "yarn" -> OnYarn.application(2, 512);
      default -> name.startsWith("http") ? Target.session(name) : OnYarn.session(name);
    };
  }

  private String run(String job) throws IOException {
    return switch (job) {
      case "greetings" -> greetings();
      case "runner" ->
          only(
              engine.submit(
                  Graph.create().add(Stage.ofRunner("last", 1, Joiner.NAME, bytes("alone")))));
      case "held" -> held();
      case "cancelled" -> cancelled();
      case "twin" -> twin(EagerPolicy.NAME);
      case "unknown-policy" -> twin("nobody's");
      default -> throw new IllegalArgumentException(job);
    };
  }

  private String greetings() throws IOException {
    JobHandle job =
        engine.submit(
            Graph.create()
                .file("greeting", Files.writeString(folder.resolve("greeting"), "hello"))
                .add(Stage.of("greet", 3, Tasks.Greet.class))
                .add(Stage.ofRunner("last", 1, Joiner.NAME, bytes("all")).after("greet")));
    return only(job) + " " + job.await().counters();
  }

  /** It waits for the file "open". Run again, it is the same job. */
  private String held() throws IOException {
    JobHandle job = engine.submit(Graph.withId("held").add(gated()));
    return only(job) + " of " + job.eventStream(0).filter(Event::hasAttemptStarted).count();
  }

  private String cancelled() throws IOException {
    JobHandle job = engine.submit(Graph.create().add(gated()));
    job.events(0).filter(Event::hasAttemptProgressed).blockFirst();
    boolean wasInTime = job.cancel();
    JobResult result = job.await();
    return wasInTime + " " + result.state() + " " + result.reason();
  }

  private String twin(String policy) throws IOException {
    try {
      JobHandle job = engine.submit(Graph.create().add(gated().speculate(policy)));
      return only(job)
          + " by "
          + job.eventStream(0)
              .filter(Event::hasTwinQueued)
              .map(event -> event.getTwinQueued().getEstimate().getPolicy())
              .distinct()
              .toList();
    } catch (RefusedException e) {
      return String.valueOf(e.getMessage());
    }
  }

  private Stage gated() {
    return Stage.of("last", 1, Tasks.Gated.class).set("folder", folder.toString());
  }

  private static String only(JobHandle job) throws IOException {
    return new String(job.await().outputs("last").get(0), UTF_8);
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}

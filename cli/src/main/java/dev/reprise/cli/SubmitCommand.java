package dev.reprise.cli;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.Services;
import dev.reprise.engine.blob.Blobs;
import dev.reprise.engine.command.CommandRunner;
import dev.reprise.engine.command.JobFiles;
import dev.reprise.engine.embedded.Backend;
import dev.reprise.engine.embedded.Embedded;
import dev.reprise.engine.embedded.JobOutcome;
import dev.reprise.engine.embedded.Submission;
import dev.reprise.engine.local.StateFolder;
import dev.reprise.engine.rest.RestClient;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobState;
import dev.reprise.proto.JobSummary;
import dev.reprise.proto.KillJob;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.yarn.Homes;
import dev.reprise.yarn.session.OwnApplication;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "submit",
    description =
        "Runs a graph of programs: on this machine, unless --target names yarn or a session.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class SubmitCommand implements Callable<Integer> {
  private static final Duration SESSION_PATIENCE = Duration.ofMinutes(20);
  private static final int YARN_WORKERS = 100;
  private static final int YARN_WORKER_MB = 1_024;

  @Spec private CommandSpec spec;
  @Mixin private TargetOption target;

  @Parameters(paramLabel = "JOB.json", description = "The job.")
  private Path file;

  @Option(names = "--detach", description = "Returns once a session has accepted the job.")
  private boolean detach;

  @Option(
      names = "--workers",
      paramLabel = "N",
      description =
          "Without a session, how many tasks run at once. Default: the cores, or "
              + YARN_WORKERS
              + " on YARN.")
  private @Nullable Integer workers;

  @Option(
      names = "--state-dir",
      paramLabel = "FOLDER",
      description =
          "Without a session, keeps state, logs and history here. The same command then resumes a job that has an id.")
  private @Nullable Path stateDir;

  @Option(names = "--json", description = "Prints the result as JSON.")
  private boolean json;

  private final Map<String, Blobs.Source> blobs = new HashMap<>();
  private volatile boolean hasEnded;

  @Override
  public Integer call() throws IOException {
    String place = target.name().toLowerCase(Locale.ROOT);
    boolean isLocal = place.isEmpty() || place.equals("local");
    boolean isSession = !isLocal && !place.equals("yarn");
    refuseIf(detach && !isSession, "--detach needs a session");
    refuseIf(
        isSession && (workers != null || stateDir != null),
        "A session has workers and state of its own");
    refuseIf(
        workers != null && (workers < 1 || workers > 9_999), "--workers must be from 1 to 9999");
    byte[] text = read();
    JobSpec job;
    try {
      job =
          JobFiles.parse(
              text, isLocal ? Path.of("").toAbsolutePath().toString() : "", this::blobOf);
    } catch (RefusedException e) {
      throw new RefusedException(file + ": " + e.getMessage());
    }
    return print(isSession ? runInSession(job, text) : runAlone(job, isLocal));
  }

  private byte[] read() throws IOException {
    if (Files.isDirectory(file)) {
      throw new RefusedException(file + " is a folder");
    }
    try (InputStream in = Files.newInputStream(file)) {
      return in.readNBytes(JobFiles.MAX_BYTES + 1);
    }
  }

  private String blobOf(String path) throws IOException {
    Path source = file.toAbsolutePath().resolveSibling(path);
    String hash = Blobs.hashOf(() -> Files.newInputStream(source));
    blobs.put(hash, () -> Files.newInputStream(source));
    return hash;
  }

  private JobSummary runInSession(JobSpec job, byte[] text) throws IOException {
    RestClient session = new RestClient(target.access(), SESSION_PATIENCE);
    RestClient.Submission accepted = session.submit(JobFiles.withIdAndBlobs(text, job), blobs);
    if (!accepted.isNew()) {
      System.err.println("The session has a job " + job.getId() + " already, and that is the job");
    }
    if (detach) {
      return JobSummary.newBuilder()
          .setId(job.getId())
          .setName(job.getName())
          .setState(accepted.job().getState())
          .build();
    }
    JobWatch watch = new JobWatch(job.getId());
    session.follow(job.getId(), watch::accept);
    return watch.summary();
  }

  private JobSummary runAlone(JobSpec job, boolean isLocal) throws IOException {
    StateFolder state =
        new StateFolder(stateDir != null ? stateDir : Files.createTempDirectory("reprise-"));
    try (Services services = new Services()) {
      if (stateDir == null) {
        services.onClose(new LocalFolder(state.root())::deleteAllOrWarn);
      }
      Backend engine =
          services.add(
              isLocal
                  ? openLocally(state)
                  : OwnApplication.open(
                      state.root(),
                      workers != null ? workers : YARN_WORKERS,
                      YARN_WORKER_MB,
                      Homes.clusterSettings()));
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> interrupt(engine, job.getId(), services)));
      engine.submit(new Submission(job, blobs));
      JobWatch watch = new JobWatch(job.getId());
      for (Event event : JobOutcome.upToEnd(engine.events(job.getId(), 0)).toIterable()) {
        watch.accept(event);
        if (isLocal && event.hasTaskSucceeded()) {
          show(state.logs(), event.getTaskSucceeded().getAttempt());
        }
      }
      hasEnded = true;
      return watch.summary();
    }
  }

  /** A worker only starts programs, so it is tuned to start quickly itself. */
  private Backend openLocally(StateFolder state) throws IOException {
    return Embedded.onLocalWorkers(
        state.root(),
        0,
        workers != null ? workers : Runtime.getRuntime().availableProcessors(),
        List.of(
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Xmx256m",
            "-Dlog4j.configuration=reprise-cli-log4j.properties"));
  }

  /** Without a state folder, nothing could resume the job. */
  private void interrupt(Backend engine, String job, Services services) {
    try {
      if (!hasEnded && stateDir == null) {
        engine.kill(
            KillJob.newBuilder().setJob(job).setReason("its command was interrupted").build());
        JobOutcome.upToEnd(engine.events(job, 0)).onErrorComplete().blockLast();
      }
    } catch (IOException e) {
      System.err.println("reprise: could not kill " + job + ": " + e.getMessage());
    }
    services.close();
  }

  private void show(Path logs, AttemptId attempt) throws IOException {
    String name = new CommandRunner().logName(attempt);
    for (Map.Entry<String, PrintStream> stream :
        List.of(
            Map.entry("stdout_", json ? System.err : System.out),
            Map.entry("stderr_", System.err))) {
      Path log = logs.resolve(stream.getKey() + name);
      if (Files.exists(log)) {
        Files.copy(log, stream.getValue());
        stream.getValue().flush();
      }
    }
  }

  private int print(JobSummary job) throws IOException {
    try (StandardOutput out = new StandardOutput()) {
      out.line(
          json ? Terminal.json(job) : detach ? job.getId() : job.getId() + " " + job.getState());
    }
    if (!job.getReason().isEmpty()) {
      System.err.println(Terminal.printable(job.getReason()));
    }
    return detach || job.getState() == JobState.SUCCEEDED ? 0 : Reprise.FAILURE;
  }

  private void refuseIf(boolean isWrong, String fault) {
    if (isWrong) {
      throw new ParameterException(spec.commandLine(), fault);
    }
  }
}

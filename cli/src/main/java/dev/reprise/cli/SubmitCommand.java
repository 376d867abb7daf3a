package dev.reprise.cli;

import dev.reprise.engine.JobIds;
import dev.reprise.engine.MasterSearch;
import dev.reprise.engine.RefusedException;
import dev.reprise.engine.blob.Blobs;
import dev.reprise.engine.command.JobFiles;
import dev.reprise.engine.embedded.Backend;
import dev.reprise.engine.embedded.Embedded;
import dev.reprise.engine.embedded.JobOutcome;
import dev.reprise.engine.embedded.Submission;
import dev.reprise.engine.local.StateFolder;
import dev.reprise.engine.rest.RestClient;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobSummary;
import dev.reprise.state.Summaries;
import dev.reprise.yarn.Homes;
import dev.reprise.yarn.session.OwnApplication;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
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
          "Without a session, keeps state, logs and history here. The same command then resumes the job.")
  private @Nullable Path stateDir;

  @Option(names = "--json", description = "Prints the result as JSON.")
  private boolean json;

  private final Map<String, Blobs.Source> blobs = new HashMap<>();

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
          JobFiles.parseAsWritten(
              text, isLocal ? Path.of("").toAbsolutePath().toString() : "", this::blobOf);
    } catch (RefusedException e) {
      throw new RefusedException(file + ": " + e.getMessage());
    }
    if (job.getId().isEmpty()) {
      job = job.toBuilder().setId(stateDir == null ? JobIds.next() : idByContent(job)).build();
    }
    return output().conclude(isSession ? runInSession(job, text) : runAlone(job, isLocal));
  }

  /** So that the same command finds its job again. */
  private static String idByContent(JobSpec job) throws IOException {
    return "job-" + Blobs.hashOf(job.toByteString()::newInput).substring(0, 16);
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
    if (Files.exists(source) && !Files.isRegularFile(source)) {
      throw new IOException("that is no regular file");
    }
    if (Files.size(source) > Blobs.MAX_BYTES) {
      throw new IOException("a file may have " + Blobs.MAX_BYTES + " bytes");
    }
    String hash = Blobs.hashOf(() -> Files.newInputStream(source));
    blobs.put(hash, () -> Files.newInputStream(source));
    return hash;
  }

  private JobSummary runInSession(JobSpec job, byte[] text) throws IOException {
    RestClient session = new RestClient(target.access(), MasterSearch.PATIENCE);
    RestClient.Submission accepted = session.submit(JobFiles.withIdAndBlobs(text, job), blobs);
    if (!accepted.isNew()) {
      SubmitOutput.tellKnown("The session", job, accepted.job().getState());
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
    return output().showResults(watch);
  }

  private JobSummary runAlone(JobSpec job, boolean isLocal) throws IOException {
    try (SoleRun run = new SoleRun(stateDir, job.getId())) {
      Backend engine = run.open(isLocal ? this::openLocally : this::openOnYarn);
      for (JobSummary known : engine.jobs().getJobsList()) {
        if (known.getId().equals(job.getId())) {
          SubmitOutput.tellKnown(String.valueOf(stateDir), job, known.getState());
        } else if (!Summaries.hasEnded(known.getState())) {
          System.err.println("The unfinished job " + known.getId() + " goes on meanwhile");
        }
      }
      run.submit(new Submission(job, blobs));
      JobWatch watch = new JobWatch(job.getId());
      for (Event event : JobOutcome.upToEnd(engine.events(job.getId(), 0)).toIterable()) {
        watch.accept(event);
        if (isLocal && event.hasTaskSucceeded()) {
          output().showLogs(run.state().logs(), event.getTaskSucceeded().getAttempt());
        }
      }
      return output().showResults(watch);
    }
  }

  private Backend openOnYarn(StateFolder state) throws IOException {
    return OwnApplication.open(
        state.root(),
        workers != null ? workers : YARN_WORKERS,
        YARN_WORKER_MB,
        Homes.clusterSettings());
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

  private SubmitOutput output() {
    return new SubmitOutput(json, detach);
  }

  private void refuseIf(boolean isWrong, String fault) {
    if (isWrong) {
      throw new ParameterException(spec.commandLine(), fault);
    }
  }
}

package dev.reprise.system.local;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reprise.system.JobJar;
import dev.reprise.system.Launched;
import dev.reprise.system.RepriseCommand;
import dev.reprise.system.jobs.Gates;
import dev.reprise.system.jobs.Gates.Passage;
import dev.reprise.system.jobs.ProbeJob;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;

/** A folder in which local runs keep all their files. Closing it ends the processes they left. */
final class Sandbox implements AutoCloseable {
  final Path folder;
  final Path state;
  final Path out;
  final Path jar;
  final Gates gates;
  final RepriseCommand reprise;

  private final List<Launched> started = new ArrayList<>();

  Sandbox(Path folder) throws IOException, URISyntaxException {
    this.folder = Files.createDirectories(folder).toRealPath();
    state = this.folder.resolve("state");
    out = this.folder.resolve("out");
    jar = JobJar.create(this.folder);
    gates = new Gates(this.folder.resolve("gates"));
    reprise = new RepriseCommand(this.folder);
  }

  /** Starts {@link ProbeJob}, on two workers unless an option says otherwise. */
  Launched probe(int maps, int reduces, String... options) throws IOException {
    return probeUnder(List.of(), maps, reduces, options);
  }

  Launched probeUnder(List<String> wrapper, int maps, int reduces, String... options)
      throws IOException {
    List<Object> arguments =
        new ArrayList<>(
            List.of(
                "jar",
                jar,
                ProbeJob.class.getName(),
                gates.option(),
                "-Dreprise.state.dir=" + state,
                "-Dreprise.local.workers=2",
                // The default of 100 MB takes longer to allocate than these maps take to run.
                "-Dmapreduce.task.io.sort.mb=1"));
    arguments.addAll(List.of(options));
    arguments.addAll(List.of(maps, reduces, out));
    return own(reprise.startUnder(wrapper, arguments.toArray()));
  }

  static String mapper(Class<?> mapper) {
    return "-Dmapreduce.job.map.class=" + mapper.getName();
  }

  Launched resume() throws IOException {
    return resume(state);
  }

  Launched resume(Path nameOfState) throws IOException {
    return own(reprise.start("resume", nameOfState));
  }

  private Launched own(Launched command) {
    started.add(command);
    return command;
  }

  /** Waits for so many arrivals at a gate, and fails at once if the command ends first. */
  List<Passage> awaitPassages(Launched command, String point, int count) throws IOException {
    awaitWhileAlive(
        command, count + " at the gate " + point, () -> gates.passages(point).size() >= count);
    return gates.passages(point);
  }

  static void awaitWhileAlive(Launched command, String what, Callable<Boolean> condition) {
    command.awaitWhileAlive(what, condition);
  }

  static void awaitSaying(Launched command, String text) {
    awaitWhileAlive(command, "standard error shows: " + text, () -> command.err().contains(text));
  }

  /** The live workers whose home is in this folder, whichever master started them. */
  List<ProcessHandle> workers() {
    return Launched.workersBelow(folder);
  }

  /** The one job of the state folder, as {@code replay --json} shows it. */
  JsonNode job() throws IOException, InterruptedException {
    JsonNode jobs = reprise.replay(state);
    assertThat(jobs).hasSize(1);
    return jobs.get(0);
  }

  /** The reasons that the events of one kind give. */
  List<String> reasons(String kind) throws IOException, InterruptedException {
    return reprise.events(state, kind).stream().map(event -> event.get("reason").asText()).toList();
  }

  Path segment(int number) {
    return state.resolve("journal").resolve(String.format(Locale.ROOT, "%08d.segment", number));
  }

  /** The files of finished maps, in the order of their attempts. */
  List<Path> mapOutputs() throws IOException {
    return Folders.find(state.resolve("jobs"), "file.out");
  }

  /** Checks that the probe's output is right and committed, and that no worker is left. */
  void assertProbeSucceeded(int maps) throws IOException {
    assertThat(Folders.partLines(out))
        .containsExactlyInAnyOrderElementsOf(ProbeJob.expectedLines(maps));
    assertThat(Folders.names(out)).contains("_SUCCESS").doesNotContain("_temporary");
    assertThat(workers()).isEmpty();
  }

  /** Checks that nothing is left of the output, and no worker either. */
  void assertAborted() throws IOException {
    assertThat(Folders.names(out)).isEmpty();
    assertThat(workers()).isEmpty();
  }

  @Override
  public void close() {
    started.forEach(Launched::close);
    until(
        "the workers have ended",
        () -> {
          List<ProcessHandle> left = workers();
          left.forEach(ProcessHandle::destroyForcibly);
          return left.isEmpty() && started.stream().noneMatch(Launched::isAlive);
        });
  }
}

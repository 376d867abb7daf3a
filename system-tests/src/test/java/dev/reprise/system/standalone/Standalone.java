package dev.reprise.system.standalone;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.JobJar;
import dev.reprise.system.Launched;
import dev.reprise.system.RepriseCommand;
import dev.reprise.system.jobs.Gates;
import dev.reprise.system.jobs.Gates.Passage;
import dev.reprise.system.jobs.ProbeJob;
import dev.reprise.system.local.Folders;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A folder in which a session's processes keep all their files. Closing it ends them. */
public final class Standalone implements AutoCloseable {
  static final String JOINED = "has joined the master";

  final Path folder;
  final Path jar;
  public final Gates gates;
  public final RepriseCommand reprise;
  private final List<Launched> started = new ArrayList<>();

  public Standalone(Path folder) throws IOException, URISyntaxException {
    this.folder = Files.createDirectories(folder).toRealPath();
    jar = JobJar.create(this.folder);
    gates = new Gates(this.folder.resolve("gates"));
    reprise = new RepriseCommand(this.folder, Map.of("HOME", this.folder.toString()));
  }

  public static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  public Launched start(Object... arguments) throws IOException {
    return startUnder(List.of(), arguments);
  }

  Launched startUnder(List<String> wrapper, Object... arguments) throws IOException {
    Launched command = reprise.startUnder(wrapper, arguments);
    started.add(command);
    return command;
  }

  /** Starts a node in the subfolder of this name. */
  Launched startNode(String name, String urls, int slots, Object... more) throws IOException {
    List<Object> arguments =
        new ArrayList<>(
            List.of("worker", "--master", urls, "--slots", slots, "--dir", folder.resolve(name)));
    arguments.addAll(List.of(more));
    // A process that is started in the background ignores Ctrl-C.
    return startUnder(List.of("env", "--default-signal=INT"), arguments.toArray());
  }

  /** Likewise, and waits until it has joined. */
  public Launched node(String name, String urls, int slots, Object... more) throws IOException {
    return joined(startNode(name, urls, slots, more));
  }

  static Launched joined(Launched node) {
    node.awaitWhileAlive("the node has joined", () -> node.err().contains(JOINED));
    return node;
  }

  /** Starts {@link ProbeJob}, whose output goes to the subfolder of that name. */
  public Launched probe(String urls, String output, int maps, int reduces, String... options)
      throws IOException {
    List<Object> arguments =
        new ArrayList<>(
            List.of(
                "jar",
                jar,
                ProbeJob.class.getName(),
                gates.option(),
                "-Dreprise.target=" + urls,
                "-Dmapreduce.task.io.sort.mb=1"));
    arguments.addAll(List.of(options));
    arguments.addAll(List.of(maps, reduces, folder.resolve(output)));
    return start(arguments.toArray());
  }

  /** Waits for so many arrivals at a gate, and fails at once if the command ends first. */
  public List<Passage> awaitPassages(Launched command, String point, int count) throws IOException {
    command.awaitWhileAlive(
        count + " at the gate " + point, () -> gates.passages(point).size() >= count);
    return gates.passages(point);
  }

  public void assertProbeSucceeded(String output, int maps) throws IOException {
    assertThat(Folders.partLines(folder.resolve(output)))
        .containsExactlyInAnyOrderElementsOf(ProbeJob.expectedLines(maps));
    assertThat(Folders.names(folder.resolve(output)))
        .contains("_SUCCESS")
        .doesNotContain("_temporary");
  }

  /** The live workers of all nodes, whichever agent started them. */
  List<ProcessHandle> workers() {
    return Launched.workersBelow(folder);
  }

  List<ProcessHandle> workersOf(String node) {
    return Launched.workersBelow(folder.resolve(node));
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

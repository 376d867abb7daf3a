package dev.reprise.system.standalone;

import static dev.reprise.system.Launched.until;

import dev.reprise.system.Launched;
import dev.reprise.system.jobs.Gates;
import dev.reprise.system.jobs.session.ManyProbes;
import dev.reprise.system.local.Folders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a folder for a session with one master. */
abstract class OnNodes {
  static final String AFTER_ALL_MAPS = "-Dmapreduce.job.reduce.slowstart.completedmaps=1";

  Standalone box;
  Gates gates;
  int port;
  String url;

  @BeforeEach
  void openFolder(@TempDir Path folder) throws Exception {
    box = new Standalone(folder);
    gates = box.gates;
    port = Standalone.freePort();
    url = "http://127.0.0.1:" + port;
  }

  @AfterEach
  void closeFolder() {
    box.close();
  }

  /** Returns when it answers. */
  Launched master(Object... options) throws IOException {
    List<Object> arguments =
        new ArrayList<>(List.of("master", "--dir", box.folder.resolve("session"), "--port", port));
    arguments.addAll(List.of(options));
    Launched master = box.start(arguments.toArray());
    master.awaitWhileAlive("the master answers", () -> master.out().contains(url));
    return master;
  }

  /** The outputs are {@code many/0} and so on. */
  Launched manyProbes(int jobs, int atOnce, String... options) throws IOException {
    List<Object> arguments =
        new ArrayList<>(
            List.of(
                "jar",
                box.jar,
                ManyProbes.class.getName(),
                gates.option(),
                "-Dreprise.target=" + url,
                "-Dmapreduce.task.io.sort.mb=1"));
    arguments.addAll(List.of(options));
    arguments.addAll(List.of(jobs, atOnce, box.folder.resolve("many")));
    return box.start(arguments.toArray());
  }

  List<Path> mapOutputs(String node) throws IOException {
    return Folders.find(box.folder.resolve(node).resolve("data"), "file\\.out");
  }

  void awaitNothingOfJobs(String node) {
    until(
        "nothing of a job is left on " + node,
        () ->
            Folders.find(box.folder.resolve(node).resolve("data"), ".*(attempt|job)_.*").isEmpty()
                && Folders.find(box.folder.resolve(node).resolve("files"), "job_.*").isEmpty());
  }
}

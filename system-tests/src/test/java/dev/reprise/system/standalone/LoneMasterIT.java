package dev.reprise.system.standalone;

import static dev.reprise.system.Launched.signal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.local.Folders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class LoneMasterIT extends OnNodes {
  @Test
  void aJobOutlivesItsMastersAndASecondMasterFencesNobody() throws Exception {
    Launched first = master();
    box.node("node", url, 1);
    gates.hold("map");
    gates.hold("reduce");
    Launched job = box.probe(url, "out", 2, 1, AFTER_ALL_MAPS);
    box.awaitPassages(job, "map", 1);
    Path journal = box.folder.resolve("session/journal");
    List<String> files = Folders.names(journal);

    signal("STOP", first.pid());
    assertThat(box.reprise.run(1, "master", "--dir=session", "--port=0").lastErrorLine())
        .contains("is still alive", url, "--zookeeper");
    assertThat(Folders.names(journal)).isEqualTo(files);
    first.crash();

    Launched second = master();
    gates.release("map");
    box.awaitPassages(job, "reduce", 1);
    signal("TERM", second.pid());
    second.awaitExit();
    assertThat(second.err()).contains("Unfinished jobs are left to the next master");
    assertThat(box.reprise.run(1, "resume", "session").lastErrorLine())
        .contains("is a session's folder");

    master();
    gates.release("reduce");
    job.expectExit(0);
    box.assertProbeSucceeded("out", 2);
    assertThat(gates.passages("map")).hasSize(2);
    assertThat(gates.passages("reduce")).hasSize(1);
  }

  @Test
  void anIdleSessionEndsByItself() throws Exception {
    Launched master = master("--idle-timeout=1S").expectExit(0);

    assertThat(master.out().lines()).containsExactly(url);
    assertThat(master.lastErrorLine())
        .isEqualTo("The session has ended, because it has had no job for 1 s");
    assertThat(box.folder.resolve(".reprise/sessions")).isEmptyDirectory();
  }

  @Test
  void refusesWhatCannotWork() throws Exception {
    Path notes = Files.createDirectory(box.folder.resolve("notes"));
    Files.writeString(notes.resolve("keys"), "no key store");

    assertThat(box.reprise.run(1, "master", "--dir=notes").err()).contains("holds other files");
    assertThat(box.reprise.run(2, "master", "--dir=s", "--min-workers=3", "--max-workers=2").err())
        .startsWith("--min-workers is 3, which is more than --max-workers, 2");
    assertThat(box.reprise.run(2, "master", "--dir=s", "--idle-timeout=30").err())
        .contains("'30' is not a time such as");
    assertThat(box.reprise.run(2, "master", "--dir=s", "--key-store=notes/keys").err())
        .startsWith("--key-store needs its password");
    assertThat(Folders.names(notes)).containsExactly("keys");
    assertThat(box.folder.resolve("s")).doesNotExist();
  }
}

package dev.reprise.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.JobJar;
import dev.reprise.system.Launched;
import dev.reprise.system.RepriseCommand;
import dev.reprise.system.jobs.yarn.SideFilesJob;
import dev.reprise.system.yarn.library.Shout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.jupiter.api.Test;

/** Unchanged jobs give the right results. */
class OrdinaryJobsIT extends OnCluster {
  private static final int ROWS = 100_000;

  @Test
  void wordCountRunsThroughTheRepriseCommand() throws Exception {
    hdfs.write(home + "/in/a", "to be or not to be\n".repeat(1_000));
    hdfs.write(home + "/in/b", "be quick\n");

    Launched client =
        clients
            .reprise()
            .run(
                0,
                "jar",
                "-Dreprise.target=yarn",
                RepriseCommand.EXAMPLES,
                "wordcount",
                home + "/in",
                home + "/out");

    assertThat(hdfs.output(home + "/out"))
        .containsExactly("be\t2001", "not\t1000", "or\t1000", "quick\t1", "to\t2000");
    Application application = Application.of(cluster, client);
    assertThat(client.err()).contains("Map input records=1001", application.history());
    application.assertEnded(FinalApplicationStatus.SUCCEEDED);
  }

  @Test
  void teraSortIsValidAndItsThreeJobsShareOneUploadOfReprise() throws Exception {
    Launched generate =
        clients.example("teragen", "-Dmapreduce.job.maps=6", ROWS, home + "/rows").expectExit(0);
    List<String> uploads = uploads();

    Launched sort =
        clients
            .example("terasort", "-Dmapreduce.job.reduces=3", home + "/rows", home + "/sorted")
            .expectExit(0);
    clients.example("teravalidate", home + "/sorted", home + "/report").expectExit(0);

    Matcher checksum = Pattern.compile("CHECKSUM=(\\d+)").matcher(generate.err());
    assertThat(checksum.find()).isTrue();
    assertThat(hdfs.output(home + "/report"))
        .containsExactly("checksum\t" + Long.toHexString(Long.parseLong(checksum.group(1))));
    assertThat(sort.err()).contains("Reduce output records=" + ROWS, "Shuffled Maps =18");
    assertThat(uploads()).hasSize(2).isEqualTo(uploads);
  }

  @Test
  void reducersOfAnotherSizeFetchFromBothNodes() throws Exception {
    Probe job = probe(3, 2).hold("map");
    job.gates.hold("reduce");
    job.submit("-Dmapreduce.reduce.memory.mb=1536");
    job.awaitPassages("map", 3);
    List<Yarn.Container> mappers = job.application.workers();
    int fetches = LoopbackShuffle.connections();
    job.release();
    job.awaitPassages("reduce", 1);
    long reducer = job.gates.passages("reduce").get(0).pid();

    assertThat(mappers).extracting(Yarn.Container::memoryMb).containsExactly(1024L, 1024L, 1024L);
    assertThat(mappers).extracting(Yarn.Container::node).hasSameElementsAs(yarn.nodeNames());
    assertThat(job.application.workers())
        .filteredOn(worker -> worker.pid() == reducer)
        .extracting(Yarn.Container::memoryMb)
        .containsExactly(1536L);
    job.gates.release("reduce");
    job.assertSucceededWithoutRerun(0);
    assertThat(LoopbackShuffle.connections()).isGreaterThanOrEqualTo(fetches + 2);
  }

  @Test
  void aLaterMasterOnANodeStartsFromAClassArchive() throws Exception {
    // On each of the two nodes, one master may drop a broken list and the next make the archive.
    boolean isShared = false;
    for (int jobs = 0; jobs < 5 && !isShared; jobs++) {
      Probe job = probe(1, 1).hold("map").submit();
      job.awaitPassages("map", 1);
      Path memory = Path.of("/proc/" + job.application.master().pid() + "/maps");
      isShared = Files.readString(memory).contains("reprise.jar.shared/");
      job.release();
      job.assertSucceeded();
      cluster.awaitIdle();
    }

    assertThat(isShared).isTrue();
  }

  @Test
  void tasksSeeLibjarsAndFiles() throws Exception {
    hdfs.write(home + "/in", "one\ntwo\n");
    Path label = Files.writeString(scratch.resolve(SideFilesJob.LABEL_FILE), "loud");

    clients
        .job(
            SideFilesJob.class,
            "-libjars",
            JobJar.pack(Shout.class.getPackageName(), scratch.resolve("library.jar")),
            "-files",
            label,
            Shout.class.getName(),
            home + "/in",
            home + "/out")
        .expectExit(0);

    assertThat(hdfs.output(home + "/out")).containsExactly("loud\tONE", "loud\tTWO");
  }

  /** Embedded engines on this cluster upload their own class paths there too. */
  private static List<String> uploads() throws IOException {
    return hdfs.list(Cluster.USER_AREA + "/.reprise/lib").stream()
        .filter(jar -> jar.getPath().getName().matches("\\w+-(reprise|rocksdbjni)\\.jar"))
        .map(jar -> jar.getPath().getName() + " written at " + jar.getModificationTime())
        .toList();
  }
}

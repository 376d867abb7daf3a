package dev.reprise.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A job that cannot run is refused soon and clearly, and leaves nothing running or staged. */
class RefusedJobsIT extends OnCluster {
  /** Enough for a busy machine, and far below the 15 minutes for which Hadoop would retry. */
  private static final Duration SOON = Duration.ofSeconds(90);

  private final String input = home + "/in";
  private final String output = home + "/out";

  @BeforeEach
  void writeInput() throws IOException {
    hdfs.write(input, "some words\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          mapreduce.map.memory.mb=4096           | -map .*4096 MB.* largest have 2048 MB
          mapreduce.reduce.memory.mb=4096        | -reduce .*4096 MB.* largest have 2048 MB
          yarn.app.mapreduce.am.resource.mb=4096 | YARN refused the job: .*4096.*2048
          mapreduce.job.queuename=nowhere        | YARN refused the job: .*unknown queue: nowhere
          """)
  void whatTheClusterCannotGiveIsNamed(String setting, String message) throws Exception {
    assertThat(refusalOf("-D" + setting, input, output)).containsPattern(message);
    assertThat(hdfs.exists(output)).as("the job began its output").isFalse();
  }

  @Test
  void missingInputIsNamed() throws Exception {
    assertThat(refusalOf(home + "/absent", output))
        .contains("Input path does not exist: " + hdfs.uri() + home + "/absent");
  }

  @Test
  void anExistingOutputFolderIsNamedAndLeftAlone() throws Exception {
    hdfs.write(output + "/precious", "data");

    assertThat(refusalOf(input, output)).contains(output + " already exists");
    assertThat(hdfs.names(output)).containsExactly("precious");
  }

  @Test
  void anUnreachableResourceManagerIsNamed() throws Exception {
    String address = Installation.closedAddress();

    assertThat(refusalOf("-Dyarn.resourcemanager.address=" + address, input, output))
        .contains("cannot reach YARN's ResourceManager at " + address);
  }

  private String refusalOf(Object... arguments) throws Exception {
    List<String> staged = stagedJobs();
    long start = System.nanoTime();
    Launched client = clients.example("wordcount", arguments);
    int status = client.awaitExit();
    cluster.awaitIdle();

    assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(SOON);
    assertThat(stagedJobs()).isEqualTo(staged);
    // Hadoop's examples exit with 255 when the submission throws.
    assertThat(status).isEqualTo(client.err().contains("Running job") ? 1 : 255);
    return client.err();
  }

  private static List<String> stagedJobs() throws IOException {
    String area = Cluster.USER_AREA + "/.staging";
    return hdfs.exists(area) ? hdfs.names(area) : List.of();
  }
}

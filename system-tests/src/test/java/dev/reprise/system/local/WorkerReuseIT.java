package dev.reprise.system.local;

import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.jobs.Gates.Passage;
import dev.reprise.system.jobs.local.MeddlingMapper;
import dev.reprise.system.jobs.local.TupleMapper;
import dev.reprise.system.jobs.local.UntidyMapper;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Workers are reused, and no attempt can tell. The untidy mapper fails if it can. */
class WorkerReuseIT extends InSandbox {
  private static final int MAPS = 4;
  private static final String ONE_WORKER = "-Dreprise.local.workers=1";
  private static final String SMALL_HEAP = "-Dmapred.child.java.opts=-Xmx256m";

  @Test
  void attemptsShareAProcessAndNothingThatTheyLeaveInIt() throws Exception {
    List<Long> pids = runUntidyMaps("-Dreprise.worker.reuse=true", 0);

    assertThat(pids)
        .as("processes, of which these were retired: %s", box.reasons("workerRetired"))
        .hasSize(MAPS)
        .containsOnly(gates.passages("reduce").get(0).pid());
  }

  @Test
  void withoutReuseEachAttemptHasItsOwnProcess() throws Exception {
    assertThat(runUntidyMaps("-Dreprise.worker.reuse=false", 0))
        .hasSize(MAPS)
        .doesNotHaveDuplicates();
  }

  @Test
  void systemExitFailsOnlyTheAttemptThatCalledIt() throws Exception {
    assertThat(runUntidyMaps("-D" + UntidyMapper.EXITS + "=true", 1)).hasSize(MAPS + 1);

    assertThat(box.reasons("attemptFailed"))
        .singleElement()
        .asString()
        .contains("exited with status 0");
  }

  @Test
  void aWorkerIsReplacedAfterWhatCannotBeUndone() throws Exception {
    List<Map.Entry<Class<?>, String>> deeds =
        List.of(
            entry(MeddlingMapper.ShutdownHook.class, "Runtime.addShutdownHook"),
            entry(MeddlingMapper.BusyThread.class, "the thread 'busy'"),
            entry(MeddlingMapper.IdlePool.class, "the thread 'pool-"),
            entry(MeddlingMapper.IdleTimer.class, "the thread 'alarm'"),
            entry(MeddlingMapper.DefaultResource.class, "Configuration.addDefaultResource"),
            entry(MeddlingMapper.UrlHandlers.class, "URL.setURLStreamHandlerFactory"),
            entry(
                MeddlingMapper.ComparatorForText.class, "comparator for org.apache.hadoop.io.Text"),
            entry(MeddlingMapper.Alias.class, "WritableName.addName"),
            entry(MeddlingMapper.CloseAll.class, "FileSystem.closeAll"),
            entry(MeddlingMapper.Hoard.class, "fill its heap"));
    String names = deeds.stream().map(deed -> deed.getKey().getName()).collect(joining(","));

    box.probe(
            deeds.size(),
            1,
            Sandbox.mapper(MeddlingMapper.class),
            "-D" + MeddlingMapper.DEEDS + "=" + names,
            ONE_WORKER,
            SMALL_HEAP)
        .expectExit(0);

    assertThat(mapProcesses(deeds.size(), 0)).doesNotHaveDuplicates();
    assertThat(box.reasons("workerRetired").subList(0, deeds.size()))
        .zipSatisfy(deeds, (reason, deed) -> assertThat(reason).contains(deed.getValue()));
    assertThat(gates.passages("hook")).hasSize(1);
  }

  @Test
  void aJobWhoseClassesHadoopLooksUpItselfGetsAJvmForEachAttempt() throws Exception {
    Launched run = box.probe(2, 1, Sandbox.mapper(TupleMapper.class), ONE_WORKER).expectExit(0);

    assertThat(mapProcesses(2, 0)).doesNotHaveDuplicates();
    assertThat(run.err()).contains("TupleMapper uses org.apache.hadoop.mapreduce.lib.join.");
  }

  private List<Long> runUntidyMaps(String option, int failures) throws Exception {
    Files.writeString(box.folder.resolve("file"), "not empty");
    box.probe(
            MAPS,
            1,
            Sandbox.mapper(UntidyMapper.class),
            "-Dio.serializations=" + UntidyMapper.OwnSerialization.class.getName(),
            "-files",
            "file#" + UntidyMapper.LINK,
            ONE_WORKER,
            SMALL_HEAP,
            option)
        .expectExit(0);

    return mapProcesses(MAPS, failures);
  }

  /** Checks the job's result, and returns the process of each map attempt. */
  private List<Long> mapProcesses(int maps, int failures) throws Exception {
    box.assertProbeSucceeded(maps);
    assertThat(Attempts.of(box.job()))
        .as("attempts, of which these failed: %s", box.reasons("attemptFailed"))
        .isEqualTo(new Attempts(maps + 1, failures, 0));
    return gates.passages("map").stream().map(Passage::pid).toList();
  }
}

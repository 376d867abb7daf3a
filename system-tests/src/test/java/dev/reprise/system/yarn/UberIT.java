package dev.reprise.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.JobJar;
import dev.reprise.system.Launched;
import dev.reprise.system.jobs.yarn.SideFilesJob;
import dev.reprise.system.yarn.library.Shout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.jupiter.api.Test;

/** A small job needs no container but its master's. */
class UberIT extends OnCluster {
  private static final List<String> UBER =
      List.of(
          "-Dmapreduce.job.ubertask.enable=true",
          "-Dmapreduce.map.memory.mb=512",
          "-Dmapreduce.reduce.memory.mb=512");

  @Test
  void tasksSeeLibjarsAndFiles() throws Exception {
    hdfs.write(home + "/in", "one\ntwo\n");
    Path library = JobJar.pack(Shout.class.getPackageName(), scratch.resolve("library.jar"));
    Path label = Files.writeString(scratch.resolve(SideFilesJob.LABEL_FILE), "loud");
    List<Object> arguments = new ArrayList<>(UBER);
    arguments.addAll(
        List.of(
            "-libjars",
            library,
            "-files",
            label,
            Shout.class.getName(),
            home + "/in",
            home + "/out"));

    Launched client = clients.job(SideFilesJob.class, arguments.toArray()).expectExit(0);

    assertThat(hdfs.output(home + "/out")).containsExactly("loud\tONE", "loud\tTWO");
    assertThat(client.err()).contains("running in uber mode : true");
    Application application = Application.of(cluster, client);
    application.assertEnded(FinalApplicationStatus.SUCCEEDED);
    assertThat(yarn.logFolders(application.id())).hasSize(1);
  }

  @Test
  void aMasterCrashCostsOnlyTheRunningAttempt() throws Exception {
    Probe job = probe(3, 1).hold("map-1").submit(UBER.toArray(String[]::new));
    job.awaitPassages("map", 2);
    job.awaitFinishedMaps(1);
    long worker = job.gates.passages("map").get(1).pid();
    Yarn.Container first = job.application.master();
    assertThat(ProcessHandle.of(worker).flatMap(ProcessHandle::parent).map(ProcessHandle::pid))
        .contains(first.pid());

    job.application.endMaster("KILL");

    job.awaitPassages("map", 3);
    assertThat(Launched.isRunning(worker)).as("the first master's worker lives on").isFalse();
    Yarn.Container second = job.application.master();
    job.release();
    job.assertSucceeded();
    assertThat(job.tasksThatPassed("map")).containsExactly(0, 1, 1, 2);
    assertThat(yarn.logFolders(job.application.id())).hasSize(2);
    assertThat(historyServer.job(job.application).get("uberized").asBoolean()).isTrue();
    assertThat(historyServer.masters(job.application))
        .containsExactly(first.id().toString(), second.id().toString());
    assertThat(historyServer.maps(job.application))
        .isEqualTo("tasks: 3; attempts: 3 successful, 0 failed, 1 killed");
  }
}

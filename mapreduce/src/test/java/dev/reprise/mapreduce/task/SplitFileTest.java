package dev.reprise.mapreduce.task;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.engine.JobFolder;
import dev.reprise.engine.blob.NodeFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SplitFileTest {
  private static final String STAGED = "viewfs://cluster/staging/job.split";

  private final JobConf conf = new JobConf();
  private Path original;
  private Path node;
  private JobFolder folder;

  @BeforeEach
  void stage(@TempDir Path staging, @TempDir Path disk) throws IOException {
    original = Files.writeString(staging.resolve("job.split"), "splits");
    node = disk.resolve("a node: 100% #1");
    folder = new NodeFiles(node, (hash, target) -> {}).folderOf("job", 1, List.of());
    conf.set("fs.viewfs.mounttable.cluster.link./staging", staging.toUri().toString());
    conf.setBoolean("fs.viewfs.impl.disable.cache", true);
    conf.set(MRJobConfig.MAPREDUCE_JOB_DIR, "viewfs://cluster/staging");
    conf.setNumMapTasks(2);
  }

  @Test
  void aNodeFetchesTheSplitsOnce() throws IOException {
    SplitFile.find(conf, folder);
    Files.delete(original);

    // A task is given the path as text.
    var found = new org.apache.hadoop.fs.Path(SplitFile.find(conf, folder).toString());

    try (InputStream in = found.getFileSystem(conf).open(found)) {
      assertThat(in).hasContent("splits");
    }
  }

  @Test
  void largeSplitsAreReadWhereTheyLie() throws IOException {
    Files.write(original, new byte[5 << 20]);

    assertThat(SplitFile.find(conf, folder)).hasToString(STAGED);
  }

  @Test
  void aNodeThatCannotKeepACopyDoesWithout() throws IOException {
    Files.createFile(node);

    assertThat(SplitFile.find(conf, folder)).hasToString(STAGED);
  }
}

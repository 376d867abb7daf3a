package dev.reprise.system.jobs.local;

import dev.reprise.system.jobs.Gates;
import java.io.IOException;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/** Stops Hadoop's own committer part-way: at a gate before each part file but the first. */
public final class GatedFileSystem extends LocalFileSystem {
  public static final String OPTION = "-Dfs.file.impl=" + GatedFileSystem.class.getName();
  public static final String HALF_COMMITTED = "half-committed";

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    if (isPart(to) && listStatus(to.getParent(), GatedFileSystem::isPart).length > 0) {
      Gates.of(getConf()).pass(HALF_COMMITTED, 0, to.getName());
    }
    return super.rename(from, to);
  }

  private static boolean isPart(Path file) {
    return file.getName().startsWith("part-");
  }
}

package dev.reprise.yarn;

import dev.reprise.recovery.Folder;
import dev.reprise.recovery.HadoopFolder;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** An application's own folder on the cluster, which holds its journal until the true end. */
public record Staging(Path path, Configuration conf) {
  public Folder journal() throws IOException {
    return HadoopFolder.at(new Path(path, "journal"), conf);
  }

  public Folder blobs() throws IOException {
    return HadoopFolder.at(new Path(path, "blobs"), conf);
  }

  public void delete() throws IOException {
    path.getFileSystem(conf).delete(path, true);
  }
}

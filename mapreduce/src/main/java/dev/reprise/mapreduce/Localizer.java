package dev.reprise.mapreduce;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.Services;
import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.RunJar;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.util.FSDownload;

/** Does for a job's files what a NodeManager would. */
public final class Localizer {
  private Localizer() {}

  /**
   * Fetches and unpacks the resource into a folder that does not exist yet, and says where it is.
   */
  public static Path download(LocalResource resource, Path folder, Configuration conf)
      throws IOException {
    FSDownload download =
        new FSDownload(
            FileContext.getLocalFSFileContext(conf),
            UserGroupInformation.getCurrentUser(),
            conf,
            hadoopPath(folder),
            resource);
    return Path.of(Services.await(Services.inBackground("download", download)).toUri().getPath());
  }

  /** The folder holds the jar under Hadoop's name for it. */
  public static void unpackJobJar(Path folder, JobConf conf) throws IOException {
    RunJar.unJar(
        folder.resolve(MRJobConfig.JOB_JAR).toFile(), folder.toFile(), conf.getJarUnpackPattern());
  }

  public static void link(Path workingDirectory, String name, Path target) throws IOException {
    if (name.endsWith("/*")) {
      // As a NodeManager does, each file of the folder gets a link of its own name.
      for (String file : new LocalFolder(target).list()) {
        link(workingDirectory, file, target.resolve(file));
      }
      return;
    }
    Path link = workingDirectory.resolve(name).normalize();
    if (!link.startsWith(workingDirectory)) {
      throw new RefusedException(
          "the cache link '" + name + "' leads out of the task's working directory");
    }
    Files.createDirectories(link.getParent());
    Files.createSymbolicLink(link, target);
  }

  public static org.apache.hadoop.fs.Path hadoopPath(Path local) {
    return new org.apache.hadoop.fs.Path(local.toUri());
  }
}

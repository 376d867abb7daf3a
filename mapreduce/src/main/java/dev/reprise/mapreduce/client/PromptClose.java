package dev.reprise.mapreduce.client;

import dev.reprise.recovery.HadoopFolder;
import java.lang.reflect.Field;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.client.impl.DfsClientConf;
import org.slf4j.LoggerFactory;

/**
 * Spares a submission HDFS's sleep in {@code close}, which it would pay for each of its files. The
 * program has opened the file system before Reprise is asked, so a setting would come too late.
 */
final class PromptClose {
  private PromptClose() {}

  static void apply(FileSystem fs) {
    if (fs instanceof DistributedFileSystem hdfs) {
      Configuration prompt = new Configuration(fs.getConf());
      HadoopFolder.closeFilesPromptly(prompt);
      DfsClientConf wanted = new DfsClientConf(prompt);
      try {
        // Retries first, so that patience never shrinks.
        for (String name :
            List.of(
                "numBlockWriteLocateFollowingRetry", "blockWriteLocateFollowingInitialDelayMs")) {
          Field field = DfsClientConf.class.getDeclaredField(name);
          field.setAccessible(true);
          field.set(hdfs.getClient().getConf(), field.get(wanted));
        }
      } catch (ReflectiveOperationException e) {
        LoggerFactory.getLogger(PromptClose.class).debug("This Hadoop keeps its sleep in close", e);
      }
    }
  }
}

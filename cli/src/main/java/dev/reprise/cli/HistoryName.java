package dev.reprise.cli;

import static java.util.Objects.requireNonNull;

import dev.reprise.recovery.Folder;
import dev.reprise.recovery.HadoopFolder;
import dev.reprise.recovery.History;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.recovery.source.HistorySource;
import dev.reprise.recovery.source.HistorySources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/** A history as people name it: a job's file, a state folder or a journal, local or on HDFS. */
record HistoryName(String name) {
  static final String FORMS = "An .events file, a state folder or a .jhist, local or on HDFS.";

  private static final String JOURNAL = "journal";

  /** A name without a scheme is a local one if that exists, and otherwise Hadoop's to resolve. */
  HistorySource open() throws IOException {
    Path local = Path.of(name).toAbsolutePath();
    if (Files.isDirectory(local)) {
      return openFolder(
          new LocalFolder(
              Files.isDirectory(local.resolve(JOURNAL)) ? local.resolve(JOURNAL) : local));
    }
    return Files.exists(local)
        ? HistorySources.ofFile(
            new LocalFolder(requireNonNull(local.getParent())), local.getFileName().toString())
        : openWithHadoop();
  }

  private HistorySource openWithHadoop() throws IOException {
    Configuration conf = new Configuration();
    org.apache.hadoop.fs.Path path;
    try {
      path = new org.apache.hadoop.fs.Path(name);
    } catch (IllegalArgumentException e) {
      throw new NoSuchFileException(name);
    }
    FileSystem fs = path.getFileSystem(conf);
    if (!fs.exists(path)) {
      throw new NoSuchFileException(name);
    }
    if (fs.getFileStatus(path).isFile()) {
      return HistorySources.ofFile(
          HadoopFolder.at(fs.makeQualified(path).getParent(), conf), path.getName());
    }
    org.apache.hadoop.fs.Path journal = new org.apache.hadoop.fs.Path(path, JOURNAL);
    return openFolder(HadoopFolder.at(fs.exists(journal) ? journal : path, conf));
  }

  private HistorySource openFolder(Folder folder) throws IOException {
    if (!History.isJournal(folder)) {
      throw new IOException(
          name + " is a folder that holds no journal; name an .events file or a state folder");
    }
    return HistorySources.ofJournal(name, folder);
  }
}

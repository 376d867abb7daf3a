package dev.reprise.engine.session;

import dev.reprise.engine.JobFolder;
import dev.reprise.engine.blob.BlobStore;
import dev.reprise.engine.blob.NodeFiles;
import dev.reprise.proto.JobSpec;
import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/** The master's own copies of a job's files, while its kind plans it or cleans up after it. */
final class Workbench {
  interface Work<T> {
    T doIn(JobFolder folder) throws IOException;
  }

  private final NodeFiles files;
  private final AtomicLong uses = new AtomicLong();

  Workbench(Path scratch, BlobStore blobs) throws IOException {
    new LocalFolder(scratch).deleteAll();
    files =
        new NodeFiles(
            scratch,
            (hash, target) -> {
              try (InputStream in = blobs.open(hash)) {
                in.transferTo(target);
              }
            });
  }

  <T> T withFolder(JobSpec job, Work<T> work) throws IOException {
    long use = uses.incrementAndGet();
    try {
      return work.doIn(files.folderOf(job.getId(), use, job.getFilesList()));
    } finally {
      files.remove(job.getId(), use);
    }
  }

  void evict() throws IOException {
    files.evict();
  }
}

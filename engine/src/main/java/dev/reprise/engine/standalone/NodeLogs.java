package dev.reprise.engine.standalone;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.protobuf.ByteString;
import dev.reprise.engine.LogTails;
import dev.reprise.engine.WorkerLogs;
import dev.reprise.engine.local.WorkerJvms;
import dev.reprise.proto.LogRequest;
import dev.reprise.proto.LogTail;
import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * The log folders of a node's workers.
 *
 * @param maxBytes for all files but those that live workers keep open
 */
record NodeLogs(Path root, long maxBytes) {

  static final int MAX_FILES = 10_000;

  private static final int MAX_TAIL_BYTES = 16 << 20;
  private static final Pattern NAME = Pattern.compile("[^./\\x00][^/\\x00]{0,254}");

  private record Log(Path path, BasicFileAttributes facts) {}

  Path folderOf(String worker) {
    return root.resolve(worker);
  }

  WorkerJvms.Logs streamsOf(String worker) {
    return new WorkerJvms.Logs(
        folderOf(worker).resolve("stdout"), folderOf(worker).resolve("stderr"));
  }

  LogTail read(LogRequest request) {
    LogTail.Builder tail = LogTail.newBuilder().setId(request.getId());
    if (!NAME.matcher(request.getWorker()).matches()
        || !NAME.matcher(request.getFile()).matches()) {
      return tail.build();
    }
    Path file = folderOf(request.getWorker()).resolve(request.getFile());
    int wanted = (int) Math.min(MAX_TAIL_BYTES, Integer.toUnsignedLong(request.getMaxBytes()));
    if (Files.isRegularFile(file, NOFOLLOW_LINKS)) {
      try {
        tail.setText(ByteString.copyFrom(LogTails.read(file, wanted)));
      } catch (IOException e) {
        tail.setFailure(e.toString());
      }
    }
    return tail.build();
  }

  /** Removes the files that were written longest ago, until the rest are within the bounds. */
  void trim(Predicate<String> isLive) throws IOException {
    List<String> workers = new LocalFolder(root).list();
    List<Log> logs = new ArrayList<>();
    for (String worker : workers) {
      for (String name : new LocalFolder(folderOf(worker)).list()) {
        Path file = folderOf(worker).resolve(name);
        try {
          if (!(WorkerLogs.FILES.contains(name) && isLive.test(worker))) {
            logs.add(
                new Log(
                    file, Files.readAttributes(file, BasicFileAttributes.class, NOFOLLOW_LINKS)));
          }
        } catch (NoSuchFileException e) {
          // Its worker has rolled it.
        }
      }
    }
    logs.sort(Comparator.comparing((Log log) -> log.facts().lastModifiedTime()).reversed());
    long bytes = 0;
    int files = 0;
    for (Log log : logs) {
      // One that is too large by itself does not push out all the others.
      if (log.facts().size() <= maxBytes) {
        bytes += log.facts().size();
        files++;
      }
      if (log.facts().size() > maxBytes || bytes > maxBytes || files > MAX_FILES) {
        new LocalFolder(log.path()).deleteAll();
      }
    }
    for (String worker : workers) {
      if (!isLive.test(worker) && new LocalFolder(folderOf(worker)).list().isEmpty()) {
        Files.delete(folderOf(worker));
      }
    }
  }
}

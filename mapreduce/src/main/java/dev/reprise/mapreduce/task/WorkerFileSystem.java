package dev.reprise.mapreduce.task;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.Progressable;

/** Hadoop's local file system, as a task in a worker needs it. */
public final class WorkerFileSystem extends LocalFileSystem {
  private static final int MIN_BUFFER_BYTES = 32 << 10;

  public WorkerFileSystem() {
    super(new Raw());
  }

  private static final class Raw extends RawLocalFileSystem {
    /** With Hadoop's default of 4 KB, system calls are most of what writing a large file costs. */
    @Override
    public FSDataOutputStream create(
        Path file,
        FsPermission permission,
        boolean overwrite,
        int bufferSize,
        short replication,
        long blockSize,
        Progressable progress)
        throws IOException {
      int buffer = isChecksumFile(file) ? bufferSize : Math.max(bufferSize, MIN_BUFFER_BYTES);
      return super.create(file, permission, overwrite, buffer, replication, blockSize, progress);
    }

    /** Without its native library, Hadoop starts a {@code chmod} process for every file. */
    @Override
    public void setPermission(Path path, FsPermission permission) throws IOException {
      if (permission.getStickyBit()) {
        super.setPermission(path, permission);
      } else {
        String mode =
            permission.getUserAction().SYMBOL
                + permission.getGroupAction().SYMBOL
                + permission.getOtherAction().SYMBOL;
        Files.setPosixFilePermissions(
            pathToFile(path).toPath(), PosixFilePermissions.fromString(mode));
      }
    }

    /**
     * Where this is the default file system, its working directory is the client's. Links to cached
     * files are in the worker's, and jobs open them by relative paths too. Some qualify the path
     * first, and then a file that the client has there comes first.
     */
    @Override
    public File pathToFile(Path path) {
      File file = super.pathToFile(path);
      String folder = getWorkingDirectory().toUri().getPath();
      String clients = folder.endsWith("/") ? folder : folder + "/";
      if (!file.getPath().startsWith(clients)) {
        return file;
      }
      File relative = new File(file.getPath().substring(clients.length()));
      return isWorkers(relative) && !(path.isAbsolute() && file.exists())
          ? relative.getAbsoluteFile()
          : file;
    }

    /** The job's settings are no link once they have been rewritten for a task. */
    private static boolean isWorkers(File relative) {
      File top = relative;
      while (top.getParentFile() != null) {
        top = top.getParentFile();
      }
      return top.exists()
          && (relative.getPath().equals(MRJobConfig.JOB_CONF_FILE)
              || Stream.iterate(relative, Objects::nonNull, File::getParentFile)
                  .anyMatch(part -> Files.isSymbolicLink(part.toPath())));
    }
  }
}

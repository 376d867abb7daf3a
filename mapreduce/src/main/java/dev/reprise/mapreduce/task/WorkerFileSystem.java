package dev.reprise.mapreduce.task;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** Hadoop's local file system, as a task in a worker needs it. */
public final class WorkerFileSystem extends LocalFileSystem {
  public WorkerFileSystem() {
    super(new Raw());
  }

  private static final class Raw extends RawLocalFileSystem {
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
     * files are in the worker's, and jobs open them by relative paths too.
     */
    @Override
    public File pathToFile(Path path) {
      if (!path.isAbsolute() && path.toUri().getScheme() == null) {
        String relative = path.toUri().getPath();
        if (Files.isSymbolicLink(java.nio.file.Path.of(relative).getName(0))) {
          return new File(relative).getAbsoluteFile();
        }
      }
      return super.pathToFile(path);
    }
  }
}

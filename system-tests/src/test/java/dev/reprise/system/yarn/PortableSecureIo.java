package dev.reprise.system.yarn;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import net.bytebuddy.ByteBuddy;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;

/**
 * What the shuffle service needs of Hadoop's {@code SecureIOUtils}. Under Kerberos the original
 * checks a file's owner through libhadoop, which Hadoop does not publish for Maven.
 */
public final class PortableSecureIo {
  private PortableSecureIo() {}

  /** Takes the original's name in this JVM only. Call it before anything loads the original. */
  static void install() throws IllegalAccessException {
    MethodHandles.privateLookupIn(IOUtils.class, MethodHandles.lookup())
        .defineClass(
            new ByteBuddy()
                .redefine(PortableSecureIo.class)
                .name("org.apache.hadoop.io.SecureIOUtils")
                .make()
                .getBytes());
  }

  public static RandomAccessFile openForRandomRead(
      File file, String mode, String owner, String group) throws IOException {
    checkOwner(file, owner);
    return new RandomAccessFile(file, mode);
  }

  public static FSDataInputStream openFSDataInputStream(File file, String owner, String group)
      throws IOException {
    checkOwner(file, owner);
    return FileSystem.getLocal(new Configuration()).getRaw().open(new Path(file.toURI()));
  }

  private static void checkOwner(File file, String expected) throws IOException {
    String owner = Files.getOwner(file.toPath()).getName();
    if (expected != null && !expected.equals(owner)) {
      throw new IOException(file + " belongs to " + owner + " and not to " + expected);
    }
  }
}

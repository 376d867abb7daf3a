package dev.reprise.yarn;

import java.io.File;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32C;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.URL;

/** Reprise's own jars on the cluster. Named by content, they are uploaded and localised once. */
public final class RuntimeJars {
  /** In a folder, which keeps them off the job's own class path. */
  static final String REPRISE_LINK = ".reprise/reprise.jar";

  public static final String ROCKSDB_LINK = ".reprise/rocksdbjni.jar";

  private static final Map<List<Object>, String> NAMES = new ConcurrentHashMap<>();

  private RuntimeJars() {}

  /** The jar that this class came from: Reprise, with its libraries relocated. */
  public static File reprise() throws IOException {
    return jarOf(RuntimeJars.class.getName());
  }

  public static File rocksDb() throws IOException {
    return jarOf("org.rocksdb.RocksDB");
  }

  private static File jarOf(String className) throws IOException {
    java.net.URL found =
        RuntimeJars.class.getResource("/" + className.replace('.', '/') + ".class");
    if (found == null || !(found.openConnection() instanceof JarURLConnection entry)) {
      throw new IOException(
          className + " is not in a jar on the class path; add what `reprise classpath` prints");
    }
    return new File(URI.create(entry.getJarFileURL().toString()));
  }

  /** Both jars, by the names of their links and in the order of a class path. */
  public static Map<String, File> both() throws IOException {
    Map<String, File> jars = new LinkedHashMap<>();
    jars.put(REPRISE_LINK, reprise());
    jars.put(ROCKSDB_LINK, rocksDb());
    return jars;
  }

  /** Uploads the jar, unless it is there, and says where it is. */
  public static Path upload(File jar, Configuration conf) throws IOException {
    Path folder = Homes.jars(conf);
    FileSystem fs = folder.getFileSystem(conf);
    Path target = new Path(folder, nameOf(jar));
    if (!fs.exists(target)) {
      Path draft = new Path(folder, "." + UUID.randomUUID() + ".part");
      fs.mkdirs(folder, FsPermission.createImmutable((short) 0700));
      try {
        fs.copyFromLocalFile(new Path(jar.toURI()), draft);
        // Of two clients the first wins, so that the time stamp which containers check never
        // changes.
        if (!fs.exists(target) && !fs.rename(draft, target) && !fs.exists(target)) {
          throw new IOException("could not rename " + draft + " to " + target);
        }
      } finally {
        fs.delete(draft, false);
      }
    }
    return target;
  }

  public static LocalResource describe(Path jar, Configuration conf) throws IOException {
    FileStatus status = jar.getFileSystem(conf).getFileStatus(jar);
    return LocalResource.newInstance(
        URL.fromPath(status.getPath()),
        LocalResourceType.FILE,
        LocalResourceVisibility.PRIVATE,
        status.getLen(),
        status.getModificationTime());
  }

  /** What the jar is called on the cluster. Each version of the file is read once. */
  public static String nameOf(File jar) throws IOException {
    List<Object> version = List.of(jar, jar.length(), jar.lastModified());
    String name = NAMES.get(version);
    if (name == null) {
      name = fingerprint(jar) + "-" + jar.getName();
      NAMES.put(version, name);
    }
    return name;
  }

  private static String fingerprint(File jar) throws IOException {
    try (FileChannel file = FileChannel.open(jar.toPath())) {
      CRC32C checksum = new CRC32C();
      checksum.update(file.map(FileChannel.MapMode.READ_ONLY, 0, file.size()));
      return Long.toHexString(file.size() << 32 | checksum.getValue());
    }
  }
}

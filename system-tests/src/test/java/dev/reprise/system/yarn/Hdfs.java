package dev.reprise.system.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.security.token.delegation.DelegationTokenSecretManager;
import org.apache.hadoop.hdfs.server.namenode.NameNodeAdapter;
import org.apache.hadoop.util.functional.RemoteIterators;

/** Three DataNodes, each of which holds every block, and what tests ask of their files. */
final class Hdfs implements AutoCloseable {
  private final MiniDFSCluster cluster;
  private final FileSystem fs;
  private final List<MiniDFSCluster.DataNodeProperties> lost = new ArrayList<>();

  Hdfs(Path folder, Map<String, String> settings) throws IOException {
    Configuration conf = new HdfsConfiguration();
    conf.setInt("dfs.heartbeat.interval", 1);
    settings.forEach(conf::set);
    cluster = new MiniDFSCluster.Builder(conf, folder.toFile()).numDataNodes(3).build();
    cluster.waitActive();
    fs = cluster.getFileSystem();
  }

  String uri() {
    return "hdfs://127.0.0.1:" + cluster.getNameNodePort();
  }

  void loseDataNode() {
    lost.add(cluster.stopDataNode(0));
  }

  void restoreDataNodes() throws IOException {
    while (!lost.isEmpty()) {
      cluster.restartDataNode(lost.remove(0), true);
      cluster.waitActive();
    }
  }

  boolean exists(String path) throws IOException {
    return fs.exists(at(path));
  }

  void delete(String path) throws IOException {
    assertThat(fs.delete(at(path), true)).as("%s was there to delete", path).isTrue();
  }

  /** Makes a folder in which any user may create files, as in {@code /tmp}. */
  void share(String folder) throws IOException {
    FileSystem.mkdirs(fs, at(folder), new FsPermission("1777"));
  }

  void write(String path, String text) throws IOException {
    try (OutputStream out = fs.create(at(path))) {
      out.write(text.getBytes(UTF_8));
    }
  }

  FileStatus status(String path) throws IOException {
    return fs.getFileStatus(at(path));
  }

  List<FileStatus> list(String folder) throws IOException {
    return List.of(fs.listStatus(at(folder)));
  }

  List<String> names(String folder) throws IOException {
    return list(folder).stream().map(file -> file.getPath().getName()).toList();
  }

  /** The one file below the folder whose name matches. */
  String find(String folder, String namePattern) throws IOException {
    List<String> found =
        RemoteIterators.toList(fs.listFiles(at(folder), true)).stream()
            .map(FileStatus::getPath)
            .filter(path -> path.getName().matches(namePattern))
            .map(Object::toString)
            .toList();
    assertThat(found).hasSize(1);
    return found.get(0);
  }

  /** Reads to the true end, which a listing does not show while the file is open. */
  byte[] read(String path) throws IOException {
    try (InputStream in = fs.open(at(path))) {
      return in.readAllBytes();
    }
  }

  /** The lines of a committed output folder, which must hold nothing else. */
  List<String> output(String folder) throws IOException {
    List<String> lines = new ArrayList<>();
    assertThat(names(folder)).contains("_SUCCESS");
    for (String name : names(folder)) {
      assertThat(name).matches("_SUCCESS|part-[mr]-\\d+");
      new String(read(folder + "/" + name), UTF_8).lines().forEach(lines::add);
    }
    return lines;
  }

  /** Of all files below the folder, to their true ends. */
  long bytesIn(String folder) throws IOException {
    long bytes = 0;
    for (FileStatus file : list(folder)) {
      String path = file.getPath().toUri().getPath();
      try {
        bytes += file.isDirectory() ? bytesIn(path) : read(path).length;
      } catch (FileNotFoundException e) {
        // It has been deleted since it was listed.
      }
    }
    return bytes;
  }

  DelegationTokenSecretManager tokenIssuer() {
    return NameNodeAdapter.getDtSecretManager(cluster.getNamesystem());
  }

  private static org.apache.hadoop.fs.Path at(String path) {
    return new org.apache.hadoop.fs.Path(path);
  }

  @Override
  public void close() {
    cluster.shutdown(true);
  }
}

package dev.reprise.yarn.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.recovery.Folder;
import dev.reprise.recovery.HadoopFolder;
import dev.reprise.yarn.Homes;
import dev.reprise.yarn.RuntimeJars;
import dev.reprise.yarn.Staging;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;

/** What a session keeps on the cluster beside its journal. Only its owner can open it. */
record SessionFolder(Staging staging) {
  static final String SETTINGS = "session.xml";
  static final String KEYTAB = "keytab";
  static final String KEY_STORE = "key-store";
  static final String KEY_PASSWORD = "key-password";
  private static final String RUNTIME = "runtime";

  static SessionFolder of(ApplicationId id, Configuration conf) throws IOException {
    return new SessionFolder(new Staging(new Path(all(conf), id.toString()), conf));
  }

  /** Holds the folder of each of the current user's sessions. */
  static Path all(Configuration conf) throws IOException {
    return new Path(Homes.of(conf), "sessions");
  }

  Path file(String name) {
    return new Path(staging.path(), name);
  }

  Folder files() throws IOException {
    return HadoopFolder.at(staging.path(), staging.conf());
  }

  void write(String name, byte[] content) throws IOException {
    try (Folder.Appender file = files().create(name)) {
      file.append(content);
      file.sync();
    }
  }

  byte[] read(String name) throws IOException {
    try (InputStream in = files().read(name)) {
      return in.readAllBytes();
    }
  }

  /** Notes the files that every container needs, by the names of their links and in order. */
  void writeRuntime(Map<String, Path> files) throws IOException {
    write(
        RUNTIME,
        files.entrySet().stream()
            .map(file -> file.getKey() + "\t" + file.getValue())
            .collect(Collectors.joining("\n"))
            .getBytes(UTF_8));
  }

  /** A node keeps a user's jars for the next application, but must not keep a keytab. */
  LocalResource describe(Path file) throws IOException {
    LocalResource resource = RuntimeJars.describe(file, staging.conf());
    if (staging.path().equals(file.getParent())) {
      resource.setVisibility(LocalResourceVisibility.APPLICATION);
    }
    return resource;
  }

  Map<String, LocalResource> readRuntime() throws IOException {
    Map<String, LocalResource> resources = new LinkedHashMap<>();
    for (String line : new String(read(RUNTIME), UTF_8).lines().toList()) {
      String[] linkAndPath = line.split("\t", 2);
      resources.put(linkAndPath[0], describe(new Path(linkAndPath[1])));
    }
    return resources;
  }
}

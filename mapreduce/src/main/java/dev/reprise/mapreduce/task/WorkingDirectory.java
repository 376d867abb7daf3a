package dev.reprise.mapreduce.task;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** A worker's working directory as it was before any attempt, with the folders inside it. */
final class WorkingDirectory {
  private final Path folder;
  private final Map<String, Path> links = new HashMap<>();
  private final Map<String, WorkingDirectory> folders = new HashMap<>();
  private final Set<String> files = new HashSet<>();

  WorkingDirectory(Path folder) throws IOException {
    this.folder = folder;
    for (String name : new LocalFolder(folder).list()) {
      Path entry = folder.resolve(name);
      if (Files.isSymbolicLink(entry)) {
        links.put(name, Files.readSymbolicLink(entry));
      } else if (Files.isDirectory(entry)) {
        folders.put(name, new WorkingDirectory(entry));
      } else {
        files.add(name);
      }
    }
  }

  /** Deletes what is new, and puts back the links and folders that are gone or were replaced. */
  void restore() throws IOException {
    Set<String> intact = new HashSet<>();
    for (String name : new LocalFolder(folder).list()) {
      if (isIntact(name)) {
        intact.add(name);
      } else {
        new LocalFolder(folder.resolve(name)).deleteAll();
      }
    }
    for (Map.Entry<String, Path> link : links.entrySet()) {
      if (!intact.contains(link.getKey())) {
        Files.createSymbolicLink(folder.resolve(link.getKey()), link.getValue());
      }
    }
    for (Map.Entry<String, WorkingDirectory> inner : folders.entrySet()) {
      if (!intact.contains(inner.getKey())) {
        Files.createDirectory(folder.resolve(inner.getKey()));
      }
      inner.getValue().restore();
    }
  }

  private boolean isIntact(String name) throws IOException {
    Path entry = folder.resolve(name);
    Path target = links.get(name);
    if (target != null) {
      return Files.isSymbolicLink(entry) && Files.readSymbolicLink(entry).equals(target);
    }
    return folders.containsKey(name)
        ? Files.isDirectory(entry, NOFOLLOW_LINKS)
        : files.contains(name);
  }
}

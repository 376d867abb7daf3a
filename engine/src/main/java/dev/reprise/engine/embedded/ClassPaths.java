package dev.reprise.engine.embedded;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.blob.Blobs;
import dev.reprise.engine.worker.JobLoaders;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** This JVM's class path, for workers elsewhere. */
public final class ClassPaths {
  private static final long MAX_FOLDER_BYTES = 128 << 20;

  /** Every worker has Reprise, and none uses RocksDB. */
  private static final Pattern WORKERS_OWN =
      Pattern.compile(
          "(rocksdbjni.*|reprise(-(proto|state-machine|events|recovery|engine|yarn-adapter|mapreduce)(-\\d.*)?)?)\\.jar");

  private ClassPaths() {}

  /**
   * The entries that exist. A launcher may have loaded the given classes from elsewhere, so their
   * places come first.
   */
  public static List<Path> own(Collection<Class<?>> classes) {
    Stream<Path> places =
        classes.stream()
            .map(type -> type.getProtectionDomain().getCodeSource())
            .filter(source -> source != null && source.getLocation().getProtocol().equals("file"))
            .map(source -> Path.of(URI.create(source.getLocation().toString())));
    Stream<Path> entries =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !entry.isEmpty())
            .map(Path::of);
    return Stream.concat(places, entries)
        .map(entry -> entry.toAbsolutePath().normalize())
        .distinct()
        .filter(Files::exists)
        .toList();
  }

  public static List<Path> forSession(Collection<Class<?>> classes) {
    return own(classes).stream()
        .filter(entry -> !WORKERS_OWN.matcher(String.valueOf(entry.getFileName())).matches())
        .toList();
  }

  /** Under names that a worker knows, and in order. */
  public static Map<String, Blobs.Source> asFiles(List<Path> entries) throws IOException {
    Map<String, Blobs.Source> files = new LinkedHashMap<>();
    for (Path entry : entries) {
      byte[] jar = Files.isDirectory(entry) ? jarOf(entry) : null;
      files.put(
          JobLoaders.CLASS_PATH + files.size(),
          () -> jar == null ? Files.newInputStream(entry) : new ByteArrayInputStream(jar));
    }
    return files;
  }

  /** The same bytes for the same content, so that a session need not be sent them again. */
  public static byte[] jarOf(Path folder) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream jar = new ZipOutputStream(bytes);
        Stream<Path> files = Files.walk(folder)) {
      for (Path file : (Iterable<Path>) files.filter(Files::isRegularFile).sorted()::iterator) {
        if (bytes.size() + Files.size(file) > MAX_FOLDER_BYTES) {
          throw new RefusedException(
              "the class path's folder "
                  + folder
                  + " holds more than "
                  + (MAX_FOLDER_BYTES >> 20)
                  + " MB; name the job's jars with Graph.classPath");
        }
        ZipEntry entry = new ZipEntry(folder.relativize(file).toString());
        entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
        jar.putNextEntry(entry);
        Files.copy(file, jar);
      }
    }
    return bytes.toByteArray();
  }
}

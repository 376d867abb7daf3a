package dev.reprise.api;

import dev.reprise.engine.JobIds;
import dev.reprise.engine.blob.Blobs;
import dev.reprise.engine.command.JobFiles;
import dev.reprise.engine.embedded.ClassPaths;
import dev.reprise.engine.embedded.Submission;
import dev.reprise.proto.JobSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Describes a job. Each method changes this graph and returns it. */
public final class Graph {
  private final JobSpec.Builder spec;
  private final Map<String, Path> files = new LinkedHashMap<>();
  private final Set<Class<?>> code = new LinkedHashSet<>();
  private @Nullable List<Path> classPath;

  private Graph(JobSpec.Builder spec) {
    this.spec = spec;
  }

  /** A job with an id that no other has. */
  public static Graph create() {
    return withId(JobIds.next());
  }

  /**
   * A job that runs once however often it is submitted, while it is among {@link Engine#jobs}. A
   * program that submits the same ids when it is started again goes on where it was.
   *
   * @param id 1 to 128 ASCII letters, digits, dots, dashes and underscores, the first a letter or
   *     digit
   */
  public static Graph withId(String id) {
    return new Graph(JobSpec.newBuilder().setId(id));
  }

  /** For people. */
  public Graph name(String name) {
    spec.setName(name);
    return this;
  }

  /** A free worker goes to the job with the highest. The default is zero. */
  public Graph priority(int priority) {
    spec.setPriority(priority);
    return this;
  }

  /** Adds the stage as it is now. The stages that it is after must have been added. */
  public Graph add(Stage stage) {
    spec.addStages(stage.toSpec());
    Optional.ofNullable(stage.code()).ifPresent(code::add);
    return this;
  }

  /** Copies a file when the job is submitted, for {@link TaskScope#file}. */
  public Graph file(String name, Path file) {
    if (!JobFiles.isPlainName(name)) {
      throw new IllegalArgumentException("'" + name + "' is no plain name of a file");
    }
    files.put(name, file);
    return this;
  }

  /**
   * The jars and folders that a session's workers need for its tasks. The default is this JVM's
   * class path.
   */
  public Graph classPath(List<Path> entries) {
    classPath = List.copyOf(entries);
    return this;
  }

  Submission toSubmission(boolean withClasses) throws IOException {
    Map<String, Blobs.Source> sources = new LinkedHashMap<>();
    files.forEach((name, file) -> sources.put(name, () -> Files.newInputStream(file)));
    if (withClasses) {
      sources.putAll(
          ClassPaths.asFiles(classPath != null ? classPath : ClassPaths.forSession(code)));
    }
    return Submission.of(spec.build(), sources);
  }
}

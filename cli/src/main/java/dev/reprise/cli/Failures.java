package dev.reprise.cli;

import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Tells a fault in the input or the surroundings, which needs one line, from a bug in a program.
 */
final class Failures {
  private static final List<String> JDK = List.of("java.", "jdk.", "sun.");
  private static final List<String> FRAMEWORK = List.of("org.apache.hadoop.", "dev.reprise.");

  private Failures() {}

  /** The message for a person, or nothing if only the stack trace would explain it. */
  static Optional<String> explain(Throwable error) {
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (cause instanceof ClassNotFoundException && !(error instanceof IOException)) {
        return Optional.of(
            "a class is missing from the jar and the class path: " + cause.getMessage());
      }
      if (cause instanceof ConnectException || cause instanceof UnknownHostException) {
        return Optional.of(
            "cannot reach the cluster: "
                + String.valueOf(error.getMessage()).replaceFirst("; For more details.*", ""));
      }
      if (cause instanceof IOException && isThrownByFramework(cause)) {
        return Optional.of(describe(cause));
      }
      // Only a wrapper that adds nothing of its own is looked through.
      if (!(cause instanceof RuntimeException || cause instanceof LinkageError)
          || !isThrownByFramework(cause)) {
        return cause instanceof NoClassDefFoundError && cause.getCause() != null
            ? explain(cause.getCause())
            : Optional.empty();
      }
    }
    return Optional.empty();
  }

  /** The JDK's exceptions about files often give only the name. */
  private static String describe(Throwable error) {
    if (error instanceof FileSystemException file && file.getReason() == null) {
      String problem =
          error instanceof NoSuchFileException
              ? "no such file or folder"
              : error instanceof AccessDeniedException
                  ? "permission denied"
                  : error.getClass().getSimpleName();
      return file.getFile() + ": " + problem;
    }
    // An error from a Hadoop server carries the server's stack trace in its message.
    return String.valueOf(error.getMessage()).replaceFirst("(?s)\n\tat .*", "").strip();
  }

  private static boolean isThrownByFramework(Throwable error) {
    return Stream.of(error.getStackTrace())
        .map(StackTraceElement::getClassName)
        .filter(name -> JDK.stream().noneMatch(name::startsWith))
        .findFirst()
        .map(name -> FRAMEWORK.stream().anyMatch(name::startsWith))
        .orElse(true);
  }
}

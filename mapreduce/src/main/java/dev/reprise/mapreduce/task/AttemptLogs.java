package dev.reprise.mapreduce.task;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.yarn.api.ApplicationConstants;
import org.apache.log4j.PropertyConfigurator;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Gives an attempt its own syslog, stdout and stderr in the container's log folder, named for it,
 * where {@code yarn logs} collects them. Where the worker has no such folder it does nothing.
 */
final class AttemptLogs implements AutoCloseable {
  private static final String FILE_PROPERTY = "hadoop.root.logfile";

  private static final String OWN_FILE = System.getProperty(FILE_PROPERTY, "syslog");
  private static final Properties LOG4J = readLog4jSettings();

  private final PrintStream out = System.out;
  private final PrintStream err = System.err;
  private final List<PrintStream> opened = new ArrayList<>();

  private final boolean hasFolder;

  AttemptLogs(String attempt, @Nullable Path folder) {
    hasFolder = folder != null;
    if (folder != null) {
      System.setOut(open(folder.resolve(ApplicationConstants.STDOUT + "_" + attempt)));
      System.setErr(open(folder.resolve(ApplicationConstants.STDERR + "_" + attempt)));
      logTo(OWN_FILE + "_" + attempt);
    }
  }

  /** Empty unless they are a properties file on the class path, as Hadoop's and a job's own are. */
  private static Properties readLog4jSettings() {
    Properties settings = new Properties();
    String name = System.getProperty("log4j.configuration", "");
    try (InputStream in =
        name.endsWith(".properties") ? ClassLoader.getSystemResourceAsStream(name) : null) {
      if (in != null) {
        settings.load(in);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return settings;
  }

  /**
   * New appenders, and not a new file for the old ones, so that size limits hold for each attempt.
   */
  private static void logTo(String file) {
    if (!LOG4J.isEmpty()) {
      System.setProperty(FILE_PROPERTY, file);
      PropertyConfigurator.configure(LOG4J);
    }
  }

  private PrintStream open(Path file) {
    PrintStream stream = new PrintStream(new LazyFile(file), true, Charset.defaultCharset());
    opened.add(stream);
    return stream;
  }

  /** The worker logs it too, but only when its own file is back. */
  void noteFailure(Throwable failure) {
    if (hasFolder) {
      LoggerFactory.getLogger(AttemptLogs.class).warn("The attempt failed", failure);
    }
  }

  @Override
  public void close() {
    if (hasFolder) {
      logTo(OWN_FILE);
      System.setOut(out);
      System.setErr(err);
      opened.forEach(PrintStream::close);
    }
  }

  /** Most attempts print nothing, and should leave no empty files. */
  private static final class LazyFile extends OutputStream {
    private final Path path;
    private @Nullable OutputStream file;

    LazyFile(Path path) {
      this.path = path;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      if (file == null) {
        file = new FileOutputStream(path.toFile(), true);
      }
      file.write(bytes, offset, length);
    }

    @Override
    public void close() throws IOException {
      if (file != null) {
        file.close();
      }
    }
  }
}

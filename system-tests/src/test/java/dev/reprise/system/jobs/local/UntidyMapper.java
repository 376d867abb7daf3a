package dev.reprise.system.jobs.local;

import dev.reprise.system.jobs.ProbeJob;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.ListResourceBundle;
import java.util.Locale;
import java.util.ResourceBundle;
import java.util.TimeZone;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * The probe's mapper, which leaves traces that a worker can remove, and fails if it finds another
 * attempt's.
 */
public final class UntidyMapper extends ProbeJob.Emit {
  /** The name under which the job must cache a file. */
  public static final String LINK = "data/cached";

  /** Makes the first attempt of the first map exit, with the status of success. */
  public static final String EXITS = "untidy.exits";

  /** Large enough that a heap of 256 MB cannot hold three. */
  private static final byte[] TABLE = new byte[90 << 20];

  private static final String PROPERTY = "untidy.was.here";
  private static final String ODD_ZONE = "Pacific/Chatham";
  private static final AtomicBoolean USED = new AtomicBoolean();

  @Override
  protected void setup(Context context) throws IOException, InterruptedException {
    expect(!USED.getAndSet(true) && TABLE[0]++ == 0, "static fields are fresh");
    changeSettings();
    for (String name : List.of(LINK, MRJobConfig.JOB_CONF_FILE)) {
      expect(
          FileSystem.get(context.getConfiguration()).exists(new Path(name)),
          "Hadoop finds " + name);
    }
    changeWorkingDirectory();
    useHadoopsCaches(context.getConfiguration());
    expect(
        ResourceBundle.getBundle(Messages.class.getName()).containsKey("hello"), "a bundle loads");
    leaveProcess();
    tidyUpThreads();
  }

  private static void changeSettings() throws IOException {
    expect(System.setProperty(PROPERTY, "yes") == null, "properties are fresh");
    expect(!Locale.getDefault().equals(Locale.KOREA), "the locale is fresh");
    Locale.setDefault(Locale.KOREA);
    expect(!TimeZone.getDefault().getID().equals(ODD_ZONE), "the time zone is fresh");
    TimeZone.setDefault(TimeZone.getTimeZone(ODD_ZONE));
    expect(Thread.getDefaultUncaughtExceptionHandler() == null, "no handler is left");
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> System.exit(1));
  }

  private static void changeWorkingDirectory() throws IOException {
    ClassLoader loader = UntidyMapper.class.getClassLoader();
    expect(loader.getResource("left-behind") == null, "no file is left");
    Files.createFile(new File("left-behind").toPath());
    expect(loader.getResource("left-behind") != null, "a new file is on the class path");
    File temporary = new File(System.getProperty("java.io.tmpdir"));
    Files.createFile(new File(temporary, "left-behind").toPath());
    Files.move(temporary.toPath(), new File("moved").toPath());
    expect(new File(LINK).length() > 0, "the cache link is back");
    Files.delete(new File(LINK).toPath());
    Files.createFile(new File(LINK).toPath());
  }

  private static void useHadoopsCaches(Configuration conf) throws IOException {
    OwnSerialization.asked = false;
    ReflectionUtils.copy(conf, new Text(), new Text());
    expect(OwnSerialization.asked, "Hadoop copies with this attempt's serialization");
    FileSystem cached = FileSystem.get(conf);
    expect(
        cached.getConf().getClassByNameOrNull(UntidyMapper.class.getName()) == UntidyMapper.class,
        "a file system's configuration finds this attempt's classes");
    if (conf.getInt(MRJobConfig.TASK_PARTITION, 0) == 1) {
      cached.close();
    }
  }

  private static void leaveProcess() throws IOException {
    for (ProcessHandle left : ProcessHandle.current().children().toList()) {
      left.onExit().orTimeout(1, TimeUnit.MINUTES).join();
    }
    new ProcessBuilder("sleep", "120").start();
  }

  private static void tidyUpThreads() throws IOException {
    ExecutorService pool = Executors.newFixedThreadPool(2);
    pool.execute(() -> {});
    pool.shutdown();
    expect(IntStream.range(0, 100).parallel().sum() == 4950, "a parallel stream works");
  }

  @Override
  protected void cleanup(Context context) throws IOException {
    String attempt = context.getTaskAttemptID().toString();
    expect(
        Files.readString(new File(MRJobConfig.JOB_CONF_FILE).toPath()).contains(attempt),
        "job.xml is this attempt's");
    if (attempt.endsWith("_m_000000_0") && context.getConfiguration().getBoolean(EXITS, false)) {
      System.exit(0);
    }
  }

  private static void expect(boolean holds, String what) throws IOException {
    if (!holds) {
      throw new IOException("expected that " + what);
    }
  }

  /** Java caches it, and with it the attempt's classes and their table. */
  public static final class Messages extends ListResourceBundle {
    @Override
    protected Object[][] getContents() {
      return new Object[][] {{"hello", "world"}};
    }
  }

  /** For {@code io.serializations}. */
  public static final class OwnSerialization extends WritableSerialization {
    private static volatile boolean asked;

    @Override
    public boolean accept(Class<?> type) {
      asked = true;
      return super.accept(type);
    }
  }
}

package dev.reprise.system.jobs.local;

import dev.reprise.system.jobs.ProbeJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** The probe's mapper, which leaves traces in its JVM and fails if it finds another attempt's. */
public final class UntidyMapper extends ProbeJob.Emit {
  /** Makes the first attempt of the first map leave a thread running. */
  public static final String LEAKS = "untidy.leaks";

  /** Makes the first attempt of the first map exit, with the status of success. */
  public static final String EXITS = "untidy.exits";

  private static final String PROPERTY = "untidy.was.here";
  private static final AtomicBoolean USED = new AtomicBoolean();

  @Override
  protected void setup(Context context) throws IOException {
    if (USED.getAndSet(true)) {
      throw new IOException("a static field is not fresh");
    }
    if (System.setProperty(PROPERTY, "yes") != null) {
      throw new IOException("a system property is not fresh");
    }
    // Each throws if the file is there already.
    Files.createFile(Path.of("left-behind"));
    Files.createFile(Path.of(System.getProperty("java.io.tmpdir"), "left-behind"));
  }

  @Override
  protected void cleanup(Context context) {
    if (!context.getTaskAttemptID().toString().endsWith("_m_000000_0")) {
      return;
    }
    if (context.getConfiguration().getBoolean(LEAKS, false)) {
      new Thread(UntidyMapper::meddleForEver).start();
    }
    if (context.getConfiguration().getBoolean(EXITS, false)) {
      System.exit(0);
    }
  }

  private static void meddleForEver() {
    while (true) {
      System.setProperty(PROPERTY, "still");
      LockSupport.parkNanos(1_000_000);
    }
  }
}

package dev.reprise.system.jobs.local;

import dev.reprise.system.jobs.Gates;
import dev.reprise.system.jobs.ProbeJob;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.ListResourceBundle;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableName;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.hadoop.util.concurrent.HadoopExecutors;
import org.apache.log4j.Logger;

/** The probe's mapper. Each map does one thing to its JVM that cannot be undone. */
public final class MeddlingMapper extends ProbeJob.Emit {
  /** The names of the classes below, one for each map. A map loads only its own. */
  public static final String DEEDS = "meddling.deeds";

  private interface Deed {
    void commit(Configuration conf) throws IOException;
  }

  @Override
  protected void cleanup(Context context) throws IOException {
    Configuration conf = context.getConfiguration();
    Class<?> deed =
        conf.getClassByNameOrNull(
            conf.getStrings(DEEDS)[context.getTaskAttemptID().getTaskID().getId()]);
    ReflectionUtils.newInstance(deed.asSubclass(Deed.class), conf).commit(conf);
  }

  public static final class BusyThread implements Deed {
    @Override
    public void commit(Configuration conf) {
      new Thread(BusyThread::waitForEver, "busy").start();
    }

    private static void waitForEver() {
      while (true) {
        LockSupport.park();
      }
    }
  }

  public static final class IdlePool implements Deed {
    @Override
    public void commit(Configuration conf) {
      HadoopExecutors.newSingleThreadExecutor().execute(Thread::onSpinWait);
    }
  }

  public static final class IdleTimer implements Deed {
    @Override
    public void commit(Configuration conf) {
      TimerTask later =
          new TimerTask() {
            @Override
            public void run() {
              System.exit(1);
            }
          };
      new Timer("alarm", true).schedule(later, TimeUnit.HOURS.toMillis(1));
    }
  }

  public static final class DefaultResource implements Deed {
    @Override
    public void commit(Configuration conf) {
      Configuration.addDefaultResource("meddling-site.xml");
    }
  }

  public static final class UrlHandlers implements Deed {
    @Override
    public void commit(Configuration conf) {
      URL.setURLStreamHandlerFactory(protocol -> null);
    }
  }

  /** The hook passes the gate {@code hook}. */
  public static final class ShutdownHook implements Deed {
    @Override
    public void commit(Configuration conf) {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> pass(Gates.of(conf))));
    }

    private static void pass(Gates gates) {
      try {
        gates.pass("hook", 0, "exit");
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  public static final class ComparatorForText implements Deed {
    @Override
    public void commit(Configuration conf) {
      WritableComparator.define(Text.class, new Text.Comparator() {});
    }
  }

  public static final class Alias implements Deed {
    @Override
    public void commit(Configuration conf) {
      WritableName.addName(Alias.class, "alias");
    }
  }

  public static final class CloseAll implements Deed {
    @Override
    public void commit(Configuration conf) throws IOException {
      FileSystem.closeAll();
    }
  }

  /** Keeps a table where only the JVM's exit frees it. */
  public static final class Hoard implements Deed {
    @Override
    public void commit(Configuration conf) {
      Logger.getLogger("hoard").setResourceBundle(new Table());
    }

    private static final class Table extends ListResourceBundle {
      private final byte[] bytes = new byte[120 << 20];

      @Override
      protected Object[][] getContents() {
        return new Object[][] {{"table", bytes}};
      }
    }
  }
}

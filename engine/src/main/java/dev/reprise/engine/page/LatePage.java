package dev.reprise.engine.page;

import dev.reprise.engine.Services;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves a page once its master has lived for some seconds. A short job thus never pays for an HTTP
 * server, which nobody would have had time to open.
 */
public final class LatePage implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LatePage.class);
  private static final long DELAY_SECONDS = 5;

  private final Services services = new Services();

  /** A failure to start is logged, and leaves the job alone. */
  public LatePage(Callable<AutoCloseable> start) {
    var unused =
        services
            .thread("page")
            .schedule(
                () -> {
                  try {
                    services.add(start.call());
                  } catch (Exception e) {
                    LOG.warn("Going on without a web page: {}", e.toString());
                  }
                },
                DELAY_SECONDS,
                TimeUnit.SECONDS);
  }

  @Override
  public void close() {
    services.close();
  }
}

package dev.reprise.system.jobs.yarn;

import java.io.IOException;
import java.net.URI;
import java.net.URL;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.CustomJobEndNotifier;

/** Calls the job's URL with an addition that shows who called. */
public final class SigningNotifier implements CustomJobEndNotifier {
  public static final String SIGNATURE = "&by=custom";

  @Override
  public boolean notifyOnce(URL url, Configuration conf) throws IOException {
    URI.create(url + SIGNATURE).toURL().openStream().close();
    return true;
  }
}

package dev.reprise.mapreduce.client;

import dev.reprise.mapreduce.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;
import org.jspecify.annotations.Nullable;

/**
 * How Hadoop finds Reprise. Kept tiny, since a linkage error here would hide other providers too.
 */
public final class RepriseProtocolProvider extends ClientProtocolProvider {
  @Override
  public @Nullable ClientProtocol create(Configuration conf) {
    return Settings.FRAMEWORK.equalsIgnoreCase(conf.getTrimmed(MRConfig.FRAMEWORK_NAME))
        ? RepriseClient.create(conf)
        : null;
  }

  @Override
  public @Nullable ClientProtocol create(InetSocketAddress address, Configuration conf) {
    return create(conf);
  }

  @Override
  public void close(ClientProtocol client) throws IOException {
    if (client instanceof Closeable closeable) {
      closeable.close();
    }
  }
}

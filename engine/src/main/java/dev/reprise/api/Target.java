package dev.reprise.api;

import dev.reprise.engine.ResourceProvider;
import dev.reprise.engine.embedded.Backend;
import dev.reprise.engine.embedded.Embedded;
import dev.reprise.engine.embedded.Remote;
import dev.reprise.engine.rest.UrlAccess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** Where an engine's jobs run. {@code dev.reprise.yarn.api.OnYarn} has two more. */
public interface Target {
  /**
   * Called by {@link Engine#open}.
   *
   * @hidden
   */
  @SuppressWarnings("InvalidBlockTag") // Javadoc allows it on methods.
  Backend open(Path folder) throws IOException;

  /** On so many threads of this process. No port is opened. */
  static Target threads(int count) {
    return folder -> Embedded.onThreads(folder, count);
  }

  /**
   * On so many JVMs with this one's class path. They outlive a crash of this process, so that the
   * next one can adopt their attempts.
   */
  static Target localWorkers(int count, String... jvmOptions) {
    List<String> options = List.of(jvmOptions);
    return folder -> Embedded.onLocalWorkers(folder, count, count, options);
  }

  /**
   * In the standalone session at these URLs, joined by commas. It keeps the state, so the engine's
   * folder is not used.
   */
  static Target session(String urls) {
    return folder -> new Remote(new UrlAccess(urls));
  }

  /**
   * On the workers of a provider of your own. Each calls {@link ProvidedWorker#run}.
   *
   * @param host the name or address on which the master listens for them
   * @param provider given the secret that its workers need
   */
  static Target provided(String host, Function<byte[], ResourceProvider> provider) {
    return folder -> Embedded.provided(folder, host, provider);
  }
}

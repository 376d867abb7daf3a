package dev.reprise.yarn;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.Services;
import dev.reprise.engine.local.ClassArchive;
import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets the masters and reused workers of a node start from a {@link ClassArchive}. The archives lie
 * beside the node's copy of Reprise's jar, so they are the user's own, and YARN deletes them with
 * it.
 */
final class ClassSharing {
  private static final Logger LOG = LoggerFactory.getLogger(ClassSharing.class);

  private static final String SUFFIX = ".shared";
  private static final String LINK = ".reprise/shared";

  /** Holds the Java and the class path that a folder is for. */
  private static final String LAUNCH = "launch";

  /**
   * A fragment of a container's command. Only its shell knows what the class path comes to on this
   * node. One that does not end with the working directory holds a job's own classes.
   */
  static final String OPTIONS =
      """
      $( (path=${CLASSPATH//"$PWD"/.}; [ "${path%%:.}" != "$path" ] || exit;
        key=$(echo "$JAVA_HOME:$path" | sha256sum) && jar=$(readlink -e %1$s) || exit;
        folder=$jar%2$s/${key%%%% *};
        [ -d "$folder" ] || (umask 077; mkdir -p "$folder" && echo "$JAVA_HOME:$path" > "$folder/%4$s");
        ln -sn "$folder" %3$s || exit;
        if [ -r %3$s/%5$s ]; then echo @%3$s/%5$s;
        elif (set -C; : > %3$s/%6$s); then echo -XX:DumpLoadedClassList=%3$s/%6$s;
        fi) 2> /dev/null || true)
      """
          .formatted(
              RuntimeJars.REPRISE_LINK,
              SUFFIX,
              LINK,
              LAUNCH,
              ClassArchive.OPTIONS,
              ClassArchive.LIST)
          .replaceAll("\\s+", " ");

  private ClassSharing() {}

  /**
   * Builds this node's archives for masters like this one and for their workers, if they are due.
   * Call it when the application has ended, so that nobody waits for it.
   */
  static void updateArchives() {
    try {
      Path own = Path.of(LINK);
      if (!Files.exists(own)) {
        return;
      }
      String workers = withoutRocksDb(launchOf(own));
      Path all = requireNonNull(own.toRealPath().getParent());
      List<Future<Boolean>> builds = new ArrayList<>();
      for (String name : new LocalFolder(all).list()) {
        Path folder = all.resolve(name);
        String launch = launchOf(folder);
        if (withoutRocksDb(launch).equals(workers)) {
          ClassArchive archive = new ClassArchive(folder, launch.split(":", 2)[1]);
          builds.add(Services.inBackground("class-archive", archive::update));
        }
      }
      for (Future<Boolean> build : builds) {
        if (Services.await(build)) {
          LOG.info("Built a class archive in {}, for later jobs to start sooner", all);
        }
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("Could not build this node's class archives: {}", e.toString());
    }
  }

  /** Empty for a folder that another container is just making. */
  private static String launchOf(Path folder) throws IOException {
    Path file = folder.resolve(LAUNCH);
    return Files.exists(file) ? Files.readString(file).stripTrailing() : "";
  }

  private static String withoutRocksDb(String launch) {
    return launch.replace(":" + RuntimeJars.ROCKSDB_LINK, "");
  }
}

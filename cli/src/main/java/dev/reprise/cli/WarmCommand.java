package dev.reprise.cli;

import dev.reprise.engine.local.ClassArchive;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.yarn.RuntimeJars;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(
    name = "warm",
    description = {
      "Builds a class archive for this installation, from which commands and local workers start sooner.",
      "Run it again after moving the installation or changing Java."
    })
final class WarmCommand implements Callable<Integer> {
  @Override
  public Integer call() throws IOException, InterruptedException {
    Path jar = RuntimeJars.reprise().toPath();
    Path folder = jar.resolveSibling("../archive").normalize();
    String shared = jar + File.pathSeparator + folder.resolveSibling("hadoop").resolve("*");
    new LocalFolder(folder).deleteAll();
    Files.createDirectories(folder);
    try (TrialRuns trials = new TrialRuns(shared + File.pathSeparator + RuntimeJars.rocksDb())) {
      Files.write(folder.resolve(ClassArchive.LIST), trials.loadedClasses());
    }
    if (!new ClassArchive(folder, shared).update()) {
      throw new IOException("another process is building " + folder);
    }
    // Every user of the installation reads it, and it holds nothing but the jars' classes.
    Files.setPosixFilePermissions(
        folder.resolve(ClassArchive.ARCHIVE), PosixFilePermissions.fromString("r--r--r--"));
    System.err.println("Built " + folder.resolve(ClassArchive.ARCHIVE));
    return 0;
  }
}

package dev.reprise.cli;

import dev.reprise.yarn.RuntimeJars;
import java.io.File;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(name = "classpath", description = "Prints what Hadoop's client needs in HADOOP_CLASSPATH.")
final class ClasspathCommand implements Callable<Integer> {
  @Override
  public Integer call() throws IOException {
    System.out.println(RuntimeJars.reprise() + File.pathSeparator + RuntimeJars.rocksDb());
    return 0;
  }
}

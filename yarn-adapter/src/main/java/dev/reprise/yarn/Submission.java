package dev.reprise.yarn;

import dev.reprise.recovery.Folder;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.ApplicationConstants;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.LocalResource;

/** Makes Reprise the master of an application that a framework has described. */
public final class Submission {
  private Submission() {}

  /**
   * Adds Reprise's jars and command to the context, and creates the journal's folder and secret.
   *
   * @param jarFolder where the user's uploads of Reprise are kept
   * @param jvmOptions a fragment of a shell command
   */
  public static void prepare(
      ApplicationSubmissionContext context,
      String framework,
      Staging staging,
      Path jarFolder,
      String jvmOptions)
      throws IOException {
    Folder journal = staging.journal();
    journal.make();
    Rendezvous.ensureSecret(journal);

    ContainerLaunchContext master = context.getAMContainerSpec();
    LocalResource reprise = RuntimeJars.upload(RuntimeJars.reprise(), jarFolder, staging.conf());
    Map<String, LocalResource> resources = new HashMap<>(master.getLocalResources());
    resources.put(RuntimeJars.REPRISE_LINK, reprise);
    resources.put(
        RuntimeJars.ROCKSDB_LINK,
        RuntimeJars.upload(RuntimeJars.rocksDb(), jarFolder, staging.conf()));
    master.setLocalResources(resources);
    master.setEnvironment(
        onClassPath(master.getEnvironment(), RuntimeJars.REPRISE_LINK, RuntimeJars.ROCKSDB_LINK));
    try {
      // A master has little to compute, so the optimising compiler would only take the tasks' time.
      master.setCommands(
          Commands.java(
              "-XX:TieredStopAtLevel=1 " + Commands.preferSerialCollector(jvmOptions),
              ApplicationMaster.class,
              framework,
              staging.path().toString(),
              reprise.getResource().toPath().toString()));
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
    context.setKeepContainersAcrossApplicationAttempts(true);
  }

  /** Puts the jars first, where no other copy of Reprise can shadow them. */
  static Map<String, String> onClassPath(Map<String, String> environment, String... jars) {
    Map<String, String> result = new HashMap<>(environment);
    String separator = ApplicationConstants.CLASS_PATH_SEPARATOR;
    result.merge(
        ApplicationConstants.Environment.CLASSPATH.name(),
        String.join(separator, jars),
        (rest, first) -> first + separator + rest);
    return result;
  }
}

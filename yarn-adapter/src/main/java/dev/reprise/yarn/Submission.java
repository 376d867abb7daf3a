package dev.reprise.yarn;

import dev.reprise.recovery.Folder;
import dev.reprise.recovery.Rendezvous;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.ApplicationConstants;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.LocalResource;

/** Makes Reprise the master of an application that a framework has described. */
public final class Submission {
  /** A restart costs little here. YARN lowers the number to what the cluster allows. */
  public static final int MASTER_ATTEMPTS = 10;

  private Submission() {}

  /**
   * Adds Reprise's jars and command to the context, and creates the journal's folder and secret.
   *
   * @param jvmOptions a fragment of a shell command
   */
  public static void prepare(
      ApplicationSubmissionContext context, String framework, Staging staging, String jvmOptions)
      throws IOException {
    Folder journal = staging.journal();
    journal.make();
    Rendezvous.ensureSecret(journal);
    ContainerLaunchContext master = context.getAMContainerSpec();
    Path reprise = RuntimeJars.upload(RuntimeJars.reprise(), staging.conf());
    Map<String, LocalResource> resources = new HashMap<>(master.getLocalResources());
    resources.put(RuntimeJars.REPRISE_LINK, RuntimeJars.describe(reprise, staging.conf()));
    resources.put(
        RuntimeJars.ROCKSDB_LINK,
        RuntimeJars.describe(
            RuntimeJars.upload(RuntimeJars.rocksDb(), staging.conf()), staging.conf()));
    master.setLocalResources(resources);
    master.setEnvironment(
        onClassPath(
            master.getEnvironment(), List.of(RuntimeJars.REPRISE_LINK, RuntimeJars.ROCKSDB_LINK)));
    master.setCommands(
        masterCommand(
            jvmOptions,
            ApplicationMaster.class,
            framework,
            staging.path().toString(),
            reprise.toString()));
    context.setKeepContainersAcrossApplicationAttempts(true);
  }

  /** A master has little to compute, so the optimising compiler would only take the tasks' time. */
  public static List<String> masterCommand(String jvmOptions, Class<?> main, String... arguments) {
    return Commands.java(
        "-XX:TieredStopAtLevel=1 "
            + Commands.LATE_COMPILING
            + " "
            + Commands.preferSerialCollector(jvmOptions),
        main,
        arguments);
  }

  /** Puts the jars among the links first, where no other copy of Reprise can shadow them. */
  public static Map<String, String> onClassPath(
      Map<String, String> environment, Collection<String> links) {
    Map<String, String> result = new HashMap<>(environment);
    String separator = ApplicationConstants.CLASS_PATH_SEPARATOR;
    result.merge(
        ApplicationConstants.Environment.CLASSPATH.name(),
        links.stream().filter(link -> link.endsWith(".jar")).collect(Collectors.joining(separator)),
        (rest, first) -> first + separator + rest);
    return result;
  }

  /** As a container's file of tokens holds them. */
  public static byte[] toBytes(Credentials credentials) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    credentials.writeTokenStorageToStream(new DataOutputStream(bytes));
    return bytes.toByteArray();
  }
}

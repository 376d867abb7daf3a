package dev.reprise.mapreduce.task;

import dev.reprise.mapreduce.plan.ClassFile;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * What one of the job's classes may do beyond its own fields. The JVM offers no way to see or undo
 * most such calls, so a class that holds one is taken to have made it.
 *
 * @param lastingCall changes the JVM for good, or has its effect only when the JVM exits
 */
record Habits(Optional<String> lastingCall, boolean startsProcesses, boolean namesJobFile) {
  private static final Pattern LASTING_CALL =
      Pattern.compile(
          String.join(
              "|",
              ".*\\.(addShutdownHook|addDefaultResource|registerMBean)",
              "java/lang/(System|Runtime)\\.(load|loadLibrary|setSecurityManager)",
              "java/net/\\w+\\.set(Default\\w*|\\w+Factory|FollowRedirects)",
              "javax/net/ssl/\\w+\\.setDefault\\w*",
              "java/security/Security\\.(addProvider|insertProviderAt|removeProvider|setProperty)",
              "javax/security/auth/login/Configuration\\.setConfiguration",
              "java/sql/DriverManager\\.registerDriver",
              // A port or a lock that the attempt does not give back is held until the exit.
              "java/net/ServerSocket\\.<init>",
              "java/nio/channels/(ServerSocketChannel\\.open|FileChannel\\.(lock|tryLock))",
              "org/apache/hadoop/io/WritableName\\.(set|add)Name",
              "org/apache/hadoop/fs/\\w*FileSystem\\."
                  + "(closeAll|deleteOnExit|setWorkingDirectory|set(Verify|Write)Checksum)",
              "org/apache/hadoop/security/UserGroupInformation\\."
                  + "(add\\w+|loginUserFrom(Keytab|Subject)|setConfiguration|setLoginUser)",
              "org/apache/hadoop/metrics2/MetricsSystem\\.register",
              // Avro remembers the job's classes by name.
              "org/apache/avro/(specific|reflect)/.*"));

  private static final Pattern PROCESS_START =
      Pattern.compile("java/lang/(ProcessBuilder\\.start\\w*|Runtime\\.exec)");

  static Habits of(String className, ClassFile file) {
    return new Habits(
        file.uses(LASTING_CALL).findFirst().map(call -> className + " uses " + call),
        file.uses(PROCESS_START).findAny().isPresent(),
        file.strings().stream().anyMatch(text -> text.endsWith(MRJobConfig.JOB_CONF_FILE)));
  }
}

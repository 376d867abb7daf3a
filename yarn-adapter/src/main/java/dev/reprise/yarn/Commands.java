package dev.reprise.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.ApplicationConstants;

/** The shell commands of containers. */
public final class Commands {
  private static final Pattern COLLECTOR = Pattern.compile("-XX:\\+Use\\w+GC\\b");

  /**
   * Keeps the first compiler off code that runs only a few hundred times, as most of a start does.
   * Loops are counted apart, and so are compiled as soon as ever.
   */
  public static final String LATE_COMPILING =
      "-XX:Tier3InvocationThreshold=1000 -XX:Tier3MinInvocationThreshold=500"
          + " -XX:Tier3CompileThreshold=6000";

  private Commands() {}

  /** The serial collector starts soonest and suits one core, but two collectors are an error. */
  public static String preferSerialCollector(String jvmOptions) {
    return COLLECTOR.matcher(jvmOptions).find() ? jvmOptions : "-XX:+UseSerialGC " + jvmOptions;
  }

  /**
   * Runs a main class. The JVM replaces the shell, so that the container's exit is the JVM's death.
   *
   * @param arguments stay text, whatever they hold
   */
  static List<String> java(String jvmOptions, Class<?> main, String... arguments) {
    String logs = ApplicationConstants.LOG_DIR_EXPANSION_VAR;
    return List.of(
        String.join(
            " ",
            "exec",
            ApplicationConstants.Environment.JAVA_HOME.$$() + "/bin/java",
            ClassSharing.OPTIONS,
            jvmOptions,
            main.getName(),
            Stream.of(arguments)
                .map(argument -> URLEncoder.encode(argument, UTF_8).replace("*", "%2A"))
                .collect(Collectors.joining(" ")),
            // Appended to, since a container may hold more than one JVM.
            "1>>" + logs + "/" + ApplicationConstants.STDOUT,
            "2>>" + logs + "/" + ApplicationConstants.STDERR));
  }

  /**
   * Undoes what {@link #java} did to its arguments. Quoting would not survive YARN's two shells.
   */
  static List<String> arguments(String[] encoded) {
    return Stream.of(encoded).map(argument -> URLDecoder.decode(argument, UTF_8)).toList();
  }
}

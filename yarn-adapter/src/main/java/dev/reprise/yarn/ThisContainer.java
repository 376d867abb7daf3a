package dev.reprise.yarn;

import org.apache.hadoop.yarn.api.ApplicationConstants;

/** What YARN tells a container in its environment. */
final class ThisContainer {
  private ThisContainer() {}

  static String variable(ApplicationConstants.Environment name) {
    String value = System.getenv(name.name());
    if (value == null) {
      throw new IllegalStateException(
          name.name() + " is not set; this class runs only in a YARN container");
    }
    return value;
  }

  static int nodeWebPort() {
    return Integer.parseInt(variable(ApplicationConstants.Environment.NM_HTTP_PORT));
  }

  /** As YARN names it. */
  static String node() {
    return variable(ApplicationConstants.Environment.NM_HOST)
        + ":"
        + variable(ApplicationConstants.Environment.NM_PORT);
  }
}

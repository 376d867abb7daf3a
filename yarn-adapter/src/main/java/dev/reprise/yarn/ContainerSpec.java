package dev.reprise.yarn;

import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.LocalResource;

/**
 * How a framework wants a JVM started. Reprise adds its own jars and main class.
 *
 * @param jvmOptions a fragment of a shell command, as Hadoop's settings are
 * @param serviceData for the NodeManager's auxiliary services
 */
public record ContainerSpec(
    Map<String, LocalResource> resources,
    Map<String, String> environment,
    String jvmOptions,
    Credentials credentials,
    Map<String, ByteBuffer> serviceData,
    Map<ApplicationAccessType, String> acls) {}

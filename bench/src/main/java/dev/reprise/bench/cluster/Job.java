package dev.reprise.bench.cluster;

import java.nio.file.Path;
import java.util.List;

/**
 * A call of Hadoop's client, the same for every engine.
 *
 * @param arguments what follows {@code hadoop} on a command line
 * @param classPath the jars that the client needs besides Hadoop's
 */
public record Job(List<String> arguments, List<Path> classPath) {}

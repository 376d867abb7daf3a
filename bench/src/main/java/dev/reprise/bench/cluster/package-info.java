/** A real Hadoop on one host, and the engines that run jobs on it. */
@NullMarked
package dev.reprise.bench.cluster;

import org.jspecify.annotations.NullMarked;

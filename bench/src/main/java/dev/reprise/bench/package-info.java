/** The entry point of the benchmarks. */
@NullMarked
package dev.reprise.bench;

import org.jspecify.annotations.NullMarked;

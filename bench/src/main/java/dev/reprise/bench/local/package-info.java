/** Whole jobs without a cluster: local mode against LocalJobRunner. */
@NullMarked
package dev.reprise.bench.local;

import org.jspecify.annotations.NullMarked;

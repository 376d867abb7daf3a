/** The comparison of whole jobs between engines. */
@NullMarked
package dev.reprise.bench.jobs;

import org.jspecify.annotations.NullMarked;

/** Failures, folders and waiting, for any benchmark. */
@NullMarked
package dev.reprise.bench.support;

import org.jspecify.annotations.NullMarked;

/** A tiny job on warm sessions, against stock MapReduce. */
@NullMarked
package dev.reprise.bench.session;

import org.jspecify.annotations.NullMarked;

/** A session in figures, for Prometheus. */
@NullMarked
package dev.reprise.engine.metrics;

import org.jspecify.annotations.NullMarked;

/** The worker: a process that runs attempts, outlives its master, and finds the next one. */
@NullMarked
package dev.reprise.engine.worker;

import org.jspecify.annotations.NullMarked;

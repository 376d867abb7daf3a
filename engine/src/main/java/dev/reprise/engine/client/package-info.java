/** A client's view of a job: a replica of its state, kept by applying its events. */
@NullMarked
package dev.reprise.engine.client;

import org.jspecify.annotations.NullMarked;

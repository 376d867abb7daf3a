/** A master in this process, with workers that are its child processes. */
@NullMarked
package dev.reprise.engine.local;

import org.jspecify.annotations.NullMarked;

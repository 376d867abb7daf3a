/**
 * The rules that turn commands into events. They read the state and have no clock, thread, I/O or
 * randomness.
 */
@NullMarked
package dev.reprise.decide;

import org.jspecify.annotations.NullMarked;

/** A master that takes many jobs, of any kind, on workers that they share. */
@NullMarked
package dev.reprise.engine.session;

import org.jspecify.annotations.NullMarked;

/** Finds stragglers in a stream of events, and proposes twins for them. */
@NullMarked
package dev.reprise.events.speculation;

import org.jspecify.annotations.NullMarked;

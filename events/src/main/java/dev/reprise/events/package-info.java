/** The streams that carry events to the journal and from there to subscribers. */
@NullMarked
package dev.reprise.events;

import org.jspecify.annotations.NullMarked;

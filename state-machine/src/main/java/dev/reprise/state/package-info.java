/** What the events add up to. Only {@link dev.reprise.state.State#apply} changes it. */
@NullMarked
package dev.reprise.state;

import org.jspecify.annotations.NullMarked;

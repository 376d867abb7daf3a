/** What a framework implements or is given: runners, and sources of workers. */
@NullMarked
package dev.reprise.engine;

import org.jspecify.annotations.NullMarked;

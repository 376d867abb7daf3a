/** What lies behind the public API: a session in this process, or a client of one elsewhere. */
@NullMarked
package dev.reprise.engine.embedded;

import org.jspecify.annotations.NullMarked;

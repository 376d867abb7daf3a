/** Authenticated lines between a master and those who dial it. */
@NullMarked
package dev.reprise.engine.wire;

import org.jspecify.annotations.NullMarked;

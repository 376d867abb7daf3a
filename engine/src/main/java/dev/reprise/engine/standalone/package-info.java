/** A session without a cluster manager: its masters, and the nodes that dial them. */
@NullMarked
package dev.reprise.engine.standalone;

import org.jspecify.annotations.NullMarked;

/**
 * The master: one thread decides, a second makes the decision durable, and only then is it acted
 * on.
 */
@NullMarked
package dev.reprise.engine.master;

import org.jspecify.annotations.NullMarked;

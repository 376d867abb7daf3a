/** Graphs of programs, described in a JSON file. */
@NullMarked
package dev.reprise.engine.command;

import org.jspecify.annotations.NullMarked;

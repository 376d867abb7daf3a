/** A session's HTTP API: its server, its routes and its clients. */
@NullMarked
package dev.reprise.engine.rest;

import org.jspecify.annotations.NullMarked;

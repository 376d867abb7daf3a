/** Files by the hash of their content: beside a session's journal, and cached on its nodes. */
@NullMarked
package dev.reprise.engine.blob;

import org.jspecify.annotations.NullMarked;

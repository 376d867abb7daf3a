package dev.reprise.recovery;

import java.io.IOException;

/** Another master has taken the journal over. This one must do nothing more. */
public final class FencedException extends IOException {
  private static final long serialVersionUID = 1;

  FencedException(Folder folder) {
    super("another master has taken over the journal in " + folder.locate(""));
  }
}

package dev.reprise.engine.blob;

import dev.reprise.engine.RefusedException;
import java.util.List;

/** A job names blobs that must be put first. */
public final class MissingBlobsException extends RefusedException {
  private static final long serialVersionUID = 1;
  private final transient List<String> blobs;

  MissingBlobsException(List<String> blobs) {
    super("the session lacks the blobs " + String.join(", ", blobs));
    this.blobs = blobs;
  }

  public List<String> blobs() {
    return blobs;
  }
}

package dev.reprise.engine.embedded;

import dev.reprise.engine.blob.Blobs;
import dev.reprise.proto.JobFile;
import dev.reprise.proto.JobSpec;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * A job with the content of its files.
 *
 * @param blobs by hash
 */
public record Submission(JobSpec spec, Map<String, Blobs.Source> blobs) {
  /** Adds the files, which are given by name. */
  public static Submission of(JobSpec spec, Map<String, Blobs.Source> files) throws IOException {
    JobSpec.Builder job = spec.toBuilder();
    Map<String, Blobs.Source> blobs = new HashMap<>();
    for (Map.Entry<String, Blobs.Source> file : files.entrySet()) {
      String hash = Blobs.hashOf(file.getValue());
      blobs.put(hash, file.getValue());
      job.addFiles(JobFile.newBuilder().setName(file.getKey()).setBlob(hash));
    }
    return new Submission(job.build(), blobs);
  }
}

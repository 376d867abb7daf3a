package dev.reprise.engine.command;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.JobIds;
import dev.reprise.engine.RefusedException;
import dev.reprise.engine.blob.Blobs;
import dev.reprise.proto.JobFile;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.ProgramCall;
import dev.reprise.state.JobSpecs;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Reads a {@code job.json}. Each fault is refused with its line and field. */
public final class JobFiles {
  public static final int MAX_BYTES = 4 << 20;
  private static final String BLOB_PREFIX = "sha256:";
  private static final List<String> JOB_FIELDS =
      List.of("id", "name", "priority", "directory", "env", "files", "stages");

  /** Makes a blob of a file that the job names by its path. */
  public interface Uploads {
    String blobOf(String path) throws IOException;
  }

  private JobFiles() {}

  /** For a job whose files are blobs already. */
  public static JobSpec parse(byte[] json) throws RefusedException {
    return parse(
        json,
        "",
        path -> {
          throw new IOException("here a file is named " + BLOB_PREFIX + " and its hash");
        });
  }

  /**
   * The job, with a new id if it names none. Its stages name no pool.
   *
   * @param directory where its programs run if it names neither one nor any files; may be empty
   */
  public static JobSpec parse(byte[] json, String directory, Uploads uploads)
      throws RefusedException {
    JobSpec job = parseAsWritten(json, directory, uploads);
    return job.getId().isEmpty() ? job.toBuilder().setId(JobIds.next()).build() : job;
  }

  /** Likewise, but its id is empty if it names none. */
  public static JobSpec parseAsWritten(byte[] json, String directory, Uploads uploads)
      throws RefusedException {
    if (json.length > MAX_BYTES) {
      throw new RefusedException("a job's file may have " + MAX_BYTES + " bytes");
    }
    return job(Json.parse(json), directory, uploads);
  }

  /**
   * The file from which the job was read, as a session takes it: with the job's id, and with hashes
   * for paths.
   */
  public static byte[] withIdAndBlobs(byte[] json, JobSpec job) throws IOException {
    Json root = Json.parse(json);
    root.put("id", root.replacedBy(job.getId()));
    for (JobFile file : job.getFilesList()) {
      Json files = requireNonNull(root.fields(JOB_FIELDS).get("files"));
      files.entries().put(file.getName(), files.replacedBy(BLOB_PREFIX + file.getBlob()));
    }
    return root.toBytes();
  }

  private static JobSpec job(Json root, String directory, Uploads uploads) throws RefusedException {
    Map<String, Json> fields = root.fields(JOB_FIELDS);
    JobSpec.Builder job = JobSpec.newBuilder();
    ProgramCall.Builder common = ProgramCall.newBuilder();
    common.setDirectory(fields.containsKey("files") ? "" : directory);
    for (String name : JOB_FIELDS) {
      Json value = fields.get(name);
      if (value != null) {
        switch (name) {
          case "id" -> job.setId(id(value));
          case "name" -> job.setName(value.string());
          case "priority" -> job.setPriority(value.number(-1_000_000, 1_000_000));
          case "directory" -> common.setDirectory(absolute(value));
          case "env" -> StageFields.addVariables(value, common);
          case "files" -> addFiles(value, uploads, job);
          default -> job.addAllStages(StageFields.read(value, common.build()));
        }
      }
    }
    if (job.getStagesCount() == 0) {
      throw fields.getOrDefault("stages", root).fault("needs at least one stage");
    }
    return job.build();
  }

  private static String id(Json value) throws RefusedException {
    Optional<String> fault = JobSpecs.findFaultOfId(value.string());
    if (fault.isPresent()) {
      throw value.fault("is wrong: " + fault.get());
    }
    return value.string();
  }

  private static String absolute(Json value) throws RefusedException {
    if (!value.string().startsWith("/")) {
      throw value.fault("must be an absolute path");
    }
    return value.string();
  }

  /** Whether a file of a job may be called so. */
  public static boolean isPlainName(String name) {
    return name.matches("(?!\\.{1,2}$)[^/\\p{Cc}]{1,255}");
  }

  private static void addFiles(Json files, Uploads uploads, JobSpec.Builder job)
      throws RefusedException {
    for (Map.Entry<String, Json> file : files.entries().entrySet()) {
      if (!isPlainName(file.getKey())) {
        throw file.getValue().fault("needs a plain file name, without a folder");
      }
      String source = file.getValue().string();
      try {
        String blob =
            source.startsWith(BLOB_PREFIX)
                ? source.substring(BLOB_PREFIX.length()).toLowerCase(Locale.ROOT)
                : uploads.blobOf(source);
        if (!Blobs.isHash(blob)) {
          throw new IOException("a hash has 64 hexadecimal digits");
        }
        job.addFiles(JobFile.newBuilder().setName(file.getKey()).setBlob(blob));
      } catch (IOException e) {
        throw file.getValue()
            .fault(
                "names "
                    + Json.quote(source)
                    + ", but "
                    + (e instanceof NoSuchFileException
                        ? "there is no such file"
                        : e.getMessage()));
      }
    }
  }
}

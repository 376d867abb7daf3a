package dev.reprise.mapreduce.session;

import dev.reprise.engine.blob.Blobs;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.Settings;
import dev.reprise.proto.JobFile;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.LinkedFile;
import dev.reprise.proto.MapReduceFiles;
import dev.reprise.yarn.Submission;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.mapreduce.v2.util.MRApps;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;

/**
 * What Hadoop has staged, as a session takes it. Jars and files that only this job or only this
 * machine has become blobs. The rest is read where it lies.
 */
public final class StagedFiles {
  private final JobConf conf;
  private final Path staging;
  private final boolean isForYarn;
  private final MapReduceFiles.Builder payload = MapReduceFiles.newBuilder();
  private final JobSpec.Builder job = JobSpec.newBuilder().setKind(Names.MAPREDUCE);
  private final Map<String, Blobs.Source> blobs = new HashMap<>();

  /**
   * YARN's nodes reach the staging area whatever its scheme, since the session's folder is there.
   */
  public StagedFiles(
      JobID id, JobConf conf, Path folder, Credentials credentials, boolean isForYarn)
      throws IOException {
    this.conf = conf;
    this.staging = folder.getFileSystem(conf).makeQualified(folder);
    this.isForYarn = isForYarn;
    job.setId(id.toString());
    payload.setUser(conf.getUser());
    if (isOnThisMachine()) {
      for (String name : SessionFiles.STAGED) {
        addBlob(SessionFiles.STAGED_MARK + name, sourceOf(new Path(staging, name)));
      }
    } else {
      payload.setStaging(staging.toString());
    }
    addCredentials(credentials);
    addJar();
    Map<String, LocalResource> cache = new TreeMap<>();
    MRApps.setupDistributedCache(conf, cache);
    for (Map.Entry<String, LocalResource> resource : cache.entrySet()) {
      addCached(resource.getKey(), resource.getValue());
    }
    String histories = conf.getTrimmed(Settings.HISTORY_DIR, "");
    if (!histories.isEmpty()) {
      job.setHistoryFolder(
          new Path(histories).getFileSystem(conf).makeQualified(new Path(histories)).toString());
    }
  }

  /** If so, the session has copies of all, and the client removes the staging folder itself. */
  public boolean isOnThisMachine() {
    return !isForYarn && isLocal(staging);
  }

  public JobSpec draft() {
    return job.setPayload(payload.build().toByteString()).build();
  }

  public Map<String, Blobs.Source> blobs() {
    return blobs;
  }

  /** The shuffle's secret is the session's own. */
  private void addCredentials(Credentials given) throws IOException {
    Credentials credentials = new Credentials(given);
    byte[] shuffleKey = TokenCache.getShuffleSecretKey(given);
    given
        .getSecretKeyMap()
        .forEach(
            (alias, key) -> {
              if (Arrays.equals(key, shuffleKey)) {
                credentials.removeSecretKey(alias);
              }
            });
    if (credentials.numberOfTokens() + credentials.numberOfSecretKeys() > 0) {
      byte[] bytes = Submission.toBytes(credentials);
      addBlob(SessionFiles.CREDENTIALS, () -> new ByteArrayInputStream(bytes));
    }
  }

  private void addJar() throws IOException {
    if (conf.getJar() != null) {
      Path jar = new Path(conf.getJar());
      addAsBlob(
          MRJobConfig.JOB_JAR, LinkedFile.Kind.JOB_JAR, jar.getFileSystem(conf).makeQualified(jar));
    }
  }

  private void addCached(String link, LocalResource resource) throws IOException {
    Path path;
    try {
      path = resource.getResource().toPath();
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
    LinkedFile.Kind kind =
        resource.getType() == LocalResourceType.FILE
            ? LinkedFile.Kind.FILE
            : LinkedFile.Kind.ARCHIVE;
    // A URI that holds a password must stay out of the journal.
    if (isLocal(path)
        || path.toUri().getUserInfo() != null
        || path.toString().startsWith(staging + "/")) {
      addTree(link, kind, path.getFileSystem(conf).getFileStatus(path));
    } else {
      payload.addLinks(
          LinkedFile.newBuilder()
              .setLink(link)
              .setKind(kind)
              .setSource(path.toUri().toString())
              .setModified(resource.getTimestamp()));
    }
  }

  private void addTree(String link, LinkedFile.Kind kind, FileStatus file) throws IOException {
    if (file.isFile()) {
      addAsBlob(link, kind, file.getPath());
      return;
    }
    for (FileStatus child : file.getPath().getFileSystem(conf).listStatus(file.getPath())) {
      addTree(
          (link.endsWith("/*") ? "" : link + "/") + child.getPath().getName(),
          LinkedFile.Kind.FILE,
          child);
    }
  }

  private void addAsBlob(String link, LinkedFile.Kind kind, Path file) throws IOException {
    addBlob(link, sourceOf(file));
    payload.addLinks(
        LinkedFile.newBuilder()
            .setLink(link)
            .setKind(kind)
            .setSource(file.getName())
            .setIsBlob(true));
  }

  private void addBlob(String name, Blobs.Source source) throws IOException {
    String hash = Blobs.hashOf(source);
    blobs.put(hash, source);
    job.addFiles(JobFile.newBuilder().setName(name).setBlob(hash));
  }

  private Blobs.Source sourceOf(Path file) {
    return () -> file.getFileSystem(conf).open(file);
  }

  private static boolean isLocal(Path path) {
    return "file".equals(path.toUri().getScheme());
  }
}

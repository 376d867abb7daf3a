package dev.reprise.mapreduce.session;

import com.google.protobuf.ByteString;
import dev.reprise.engine.JobFolder;
import dev.reprise.mapreduce.JobConfs;
import dev.reprise.mapreduce.Localizer;
import dev.reprise.mapreduce.plan.JobClassPath;
import dev.reprise.proto.LinkedFile;
import dev.reprise.proto.MapReduceFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.URL;

/** A session job's files on one node: its master's, or a worker's. Each is fetched there once. */
public final class SessionFiles {
  static final List<String> STAGED =
      List.of(MRJobConfig.JOB_CONF_FILE, MRJobConfig.JOB_SPLIT, MRJobConfig.JOB_SPLIT_METAINFO);

  /** No link's name begins so. */
  static final String STAGED_MARK = "/";

  static final String CREDENTIALS = "/credentials";

  /** For jobs without credentials, so that they share their connections. */
  private static final Map<String, UserGroupInformation> PLAIN_USERS = new ConcurrentHashMap<>();

  /** What is done in the name of the job's owner. */
  public interface Errand<T> {
    T run() throws IOException;
  }

  private final String job;
  private final MapReduceFiles files;
  private final JobFolder folder;
  private final Configuration cluster;

  /** The cluster's settings are for reading the job's own. */
  public SessionFiles(String job, ByteString payload, JobFolder folder, Configuration cluster)
      throws IOException {
    this.job = job;
    this.files = MapReduceFiles.parseFrom(payload);
    this.folder = folder;
    this.cluster = cluster;
  }

  /** Without the shuffle's secret. */
  public Credentials credentials() throws IOException {
    return folder.fileNames().contains(CREDENTIALS)
        ? Credentials.readTokenStorageFile(folder.file(CREDENTIALS).toFile(), cluster)
        : new Credentials();
  }

  public <T> T asOwner(Errand<T> errand) throws IOException {
    boolean isPlain = !folder.fileNames().contains(CREDENTIALS);
    UserGroupInformation user =
        isPlain
            ? PLAIN_USERS.computeIfAbsent(files.getUser(), UserGroupInformation::createRemoteUser)
            : UserGroupInformation.createRemoteUser(files.getUser());
    user.addCredentials(credentials());
    try {
      return user.doAs((PrivilegedExceptionAction<T>) errand::run);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    } finally {
      if (!isPlain) {
        FileSystem.closeAllForUGI(user);
      }
    }
  }

  /** Whether the staging folder is on the cluster, and so for the session to remove. */
  boolean hasSharedStaging() {
    return !files.getStaging().isEmpty();
  }

  /** The one on the cluster, or else a copy on this node. Its name is the job's id. */
  org.apache.hadoop.fs.Path staging() throws IOException {
    if (hasSharedStaging()) {
      return new org.apache.hadoop.fs.Path(files.getStaging());
    }
    Path copy =
        folder.prepared(
            "staging",
            draft -> {
              for (String name : STAGED) {
                Localizer.link(draft.resolve(job), name, folder.file(STAGED_MARK + name));
              }
            });
    return Localizer.hadoopPath(copy.resolve(job));
  }

  /** As the client wrote them. Call this and what follows as the owner. */
  Path settingsFile() throws IOException {
    org.apache.hadoop.fs.Path staged =
        new org.apache.hadoop.fs.Path(staging(), MRJobConfig.JOB_CONF_FILE);
    return folder
        .prepared(
            "settings",
            draft -> {
              try (InputStream in = staged.getFileSystem(cluster).open(staged)) {
                Files.copy(in, draft.resolve(staged.getName()));
              }
            })
        .resolve(staged.getName());
  }

  public JobConf settings() throws IOException {
    JobConf conf = JobConfs.loadAgain(new ByteArrayInputStream(Files.readAllBytes(settingsFile())));
    conf.set(MRJobConfig.MAPREDUCE_JOB_DIR, staging().toString());
    return conf;
  }

  /** For what its attempts on this node share. */
  public static Path scratchIn(JobFolder folder) throws IOException {
    return folder.prepared("work", draft -> {});
  }

  ByteString payloadWith(JobClassPath classPath) {
    return files.toBuilder()
        .setFreshJvmReason(classPath.freshJvmReason().orElse(""))
        .build()
        .toByteString();
  }

  List<String> linkNames() {
    return files.getLinksList().stream().map(LinkedFile::getLink).toList();
  }

  /**
   * Gives a worker's working directory the job's links. One that it has already is the session's
   * own.
   */
  public void linkInto(Path home, JobConf conf) throws IOException {
    Localizer.link(home, MRJobConfig.JOB_CONF_FILE, settingsFile());
    linkInto(home, conf, file -> true);
  }

  /**
   * A folder like a working directory, with what can hold classes or libraries. The rest may be
   * large.
   */
  Path linkCode(JobConf conf) throws IOException {
    Set<String> onClassPath =
        Set.copyOf(conf.getTrimmedStringCollection(MRJobConfig.CLASSPATH_FILES));
    return folder.prepared(
        "code",
        draft ->
            linkInto(
                draft,
                conf,
                file ->
                    file.getKind() != LinkedFile.Kind.FILE
                        || file.getIsBlob()
                        || !onClassPath.isEmpty()
                        || file.getLink().matches("(?i).*(\\.jar|\\.so(\\.\\d+)*|/\\*)")));
  }

  private void linkInto(Path home, JobConf conf, Predicate<LinkedFile> wanted) throws IOException {
    for (int index = 0; index < files.getLinksCount(); index++) {
      LinkedFile file = files.getLinks(index);
      if (wanted.test(file) && !isFramework(file, conf)) {
        Localizer.link(home, file.getLink(), localize(file, "file-" + index, conf));
      }
    }
  }

  /**
   * Hadoop's own jars, on a cluster that ships them so. Every container of the session has them.
   */
  private static boolean isFramework(LinkedFile file, JobConf conf) {
    String path = conf.getTrimmed(MRJobConfig.MAPREDUCE_APPLICATION_FRAMEWORK_PATH, "");
    return !path.isEmpty()
        && file.getKind() == LinkedFile.Kind.ARCHIVE
        && (path.endsWith("#" + file.getLink()) || path.endsWith("/" + file.getLink()));
  }

  private Path localize(LinkedFile file, String key, JobConf conf) throws IOException {
    if (file.getKind() == LinkedFile.Kind.JOB_JAR) {
      return folder.prepared(
          key,
          draft -> {
            Files.createLink(draft.resolve(MRJobConfig.JOB_JAR), folder.file(file.getLink()));
            Localizer.unpackJobJar(draft, conf);
          });
    }
    org.apache.hadoop.fs.Path source =
        file.getIsBlob()
            ? Localizer.hadoopPath(named(file, key))
            : new org.apache.hadoop.fs.Path(URI.create(file.getSource()));
    if (file.getIsBlob() && file.getKind() == LinkedFile.Kind.FILE) {
      return named(file, key);
    }
    long modified =
        file.getIsBlob()
            ? source.getFileSystem(conf).getFileStatus(source).getModificationTime()
            : file.getModified();
    LocalResource resource =
        LocalResource.newInstance(
            URL.fromPath(source),
            file.getKind() == LinkedFile.Kind.FILE
                ? LocalResourceType.FILE
                : LocalResourceType.ARCHIVE,
            LocalResourceVisibility.PRIVATE,
            0,
            modified);
    return folder
        .prepared(key, draft -> Localizer.download(resource, draft.resolve("content"), conf))
        .resolve("content")
        .resolve(source.getName());
  }

  /** Under its own name, by which an archive is unpacked and which programs may look at. */
  private Path named(LinkedFile file, String key) throws IOException {
    String name = Path.of(file.getSource()).getFileName().toString();
    return folder
        .prepared(
            key + "-blob",
            draft -> Files.createLink(draft.resolve(name), folder.file(file.getLink())))
        .resolve(name);
  }
}

package dev.reprise.yarn.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.engine.wire.Tls;
import dev.reprise.recovery.Rendezvous;
import dev.reprise.yarn.ContainerSpec;
import dev.reprise.yarn.Keytab;
import dev.reprise.yarn.RuntimeJars;
import dev.reprise.yarn.Submission;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.util.YarnClientUtils;
import org.slf4j.LoggerFactory;

/** Fills a new session's folder, and describes its application. */
record SessionSubmission(SessionFramework framework, SessionRequest request, SessionFolder folder) {
  /** YARN counts only the masters that fail this close together. */
  private static final Duration FAILURE_WINDOW = Duration.ofSeconds(30);

  /**
   * Fills the context in.
   *
   * @param jars what every container has on its class path, by the names of their links
   */
  void describe(ApplicationSubmissionContext context, Map<String, File> jars) throws IOException {
    Configuration conf = folder.staging().conf();
    folder.files().make();
    folder.staging().journal().make();
    Rendezvous.ensureSecret(folder.staging().journal());
    ContainerSpec master = framework.master(conf);
    Map<String, Path> runtime = stage(jars, conf);
    Map<String, LocalResource> own = new LinkedHashMap<>();
    for (Map.Entry<String, Path> file : runtime.entrySet()) {
      own.put(file.getKey(), folder.describe(file.getValue()));
    }
    runtime.remove(RuntimeJars.ROCKSDB_LINK);
    folder.writeRuntime(runtime);
    Map<String, LocalResource> resources = new HashMap<>(master.resources());
    resources.putAll(own);
    Credentials tokens =
        SessionTokens.obtain(
            folder.staging(),
            UserGroupInformation.isSecurityEnabled() ? YarnClientUtils.getRmPrincipal(conf) : "");
    if (request.login() == null) {
      SessionTokens.lastUse(tokens)
          .ifPresent(
              end ->
                  LoggerFactory.getLogger(SessionSubmission.class)
                      .info("Without a keytab the session ends at {}, as its tokens expire", end));
    }
    tokens.mergeAll(master.credentials());
    String options = "-Xmx" + request.masterMemoryMb() * 2 / 3 + "m " + master.jvmOptions();
    context.setAMContainerSpec(
        ContainerLaunchContext.newInstance(
            resources,
            Submission.onClassPath(master.environment(), own.keySet()),
            Submission.masterCommand(
                options, SessionMaster.class, framework.name(), folder.staging().path().toString()),
            null,
            ByteBuffer.wrap(Submission.toBytes(tokens)),
            master.acls()));
    context.setApplicationName(request.name());
    context.setApplicationType(YarnSessions.APPLICATION_TYPE);
    context.setQueue(request.queue());
    context.setResource(Resource.newInstance(request.masterMemoryMb(), 1));
    context.setKeepContainersAcrossApplicationAttempts(true);
    context.setMaxAppAttempts(Submission.MASTER_ATTEMPTS);
    context.setAttemptFailuresValidityInterval(FAILURE_WINDOW.toMillis());
  }

  private Map<String, Path> stage(Map<String, File> jars, Configuration conf) throws IOException {
    Map<String, Path> runtime = new LinkedHashMap<>();
    for (Map.Entry<String, File> jar : jars.entrySet()) {
      runtime.put(jar.getKey(), RuntimeJars.upload(jar.getValue(), conf));
    }
    Configuration settings = new Configuration(conf);
    request.writeTo(settings);
    ByteArrayOutputStream xml = new ByteArrayOutputStream();
    settings.writeXml(xml);
    folder.write(SessionFolder.SETTINGS, xml.toByteArray());
    runtime.put(SessionMaster.SETTINGS_LINK, folder.file(SessionFolder.SETTINGS));
    SessionRequest.Login login = request.login();
    if (login != null) {
      folder.write(SessionFolder.KEYTAB, Files.readAllBytes(login.keytab()));
      runtime.put(Keytab.LINK, folder.file(SessionFolder.KEYTAB));
    }
    SessionRequest.Key key = request.key();
    if (key != null) {
      Tls.load(key.store(), key.password().toCharArray());
      folder.write(SessionFolder.KEY_STORE, Files.readAllBytes(key.store()));
      folder.write(SessionFolder.KEY_PASSWORD, key.password().getBytes(UTF_8));
    }
    return runtime;
  }
}

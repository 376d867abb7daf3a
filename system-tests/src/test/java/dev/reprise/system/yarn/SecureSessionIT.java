package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.signal;
import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.hdfs.security.token.delegation.DelegationTokenIdentifier;
import org.apache.hadoop.hdfs.security.token.delegation.DelegationTokenSecretManager;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.jupiter.api.Test;

/** A session lives on its tokens, or outlives them with a keytab. */
class SecureSessionIT extends OnSecureCluster {
  @Test
  void jobsShareATokenAndAMasterWithExpiredTokensSaysSo() throws Exception {
    YarnSession session = YarnSession.start(cluster, owner, "--min-workers=2");
    Path file = scratch.resolve("tokens");
    Token<?> shared = issueInto(file);
    String sharing = "-Dmapreduce.job.credentials.binary=" + file;
    Probe first = probe(1, 1).hold("map").start(session.target(), sharing);
    Probe second = probe(2, 1).hold("map-0").submit(session.target(), sharing);
    second.awaitPassages("map", 1);

    first.release();
    first.awaitSubmitted().assertRightOutput();
    until("the first job is cleaned up", () -> !cluster.hdfs().exists(first.application.staging()));
    Launched stranger = colleague.reprise().start("session", "stop", session.id());
    Launched anonymous = withoutTicket.mapredJob(session.target(), "-list");
    second.release();

    second.assertRightOutput();
    assertThat(isValid(shared)).isTrue();
    assertThat(stranger.expectExit(1).lastErrorLine()).contains("belongs to " + OWNER);
    assertThat(anonymous.awaitExit()).isNotZero();
    assertThat(anonymous.err()).contains("cannot authenticate via");

    expireAllTokens();
    session.application().endMaster("KILL");

    assertThat(session.awaitEnd()).contains("expired");
    assertThat(session.inYarn().getFinalApplicationStatus())
        .isEqualTo(FinalApplicationStatus.FAILED);
  }

  @Test
  void withoutAKeytabASessionEndsInTimeAndWithOneItGoesOn() throws Exception {
    // Containers are not told where the KDC is, unless they ask.
    List<String> options =
        List.of(
            "-Dyarn.app.mapreduce.am.command-opts=" + realm.kdcOption(),
            "-Dmapreduce.map.java.opts=" + realm.kdcOption(),
            "-Dmapreduce.reduce.java.opts=" + realm.kdcOption());
    List<String> withKeytab = new ArrayList<>(options);
    withKeytab.addAll(realm.keytabOptions(OWNER));
    withKeytab.addAll(List.of("--min-workers=2", "--max-workers=2"));
    YarnSession lasting =
        whileTokensLast(
            Duration.ofSeconds(20),
            () -> {
              YarnSession started = YarnSession.start(cluster, withoutTicket, withKeytab.toArray());
              started.awaitWorkers(2);
              return started;
            });
    Token<?> initial = tokenOf(lasting.application().master());
    YarnSession passing =
        whileTokensLast(
            Duration.ofSeconds(20), () -> YarnSession.start(cluster, owner, "--min-workers=0"));

    until("the first tokens have expired", () -> !isValid(initial));
    List<Yarn.Container> veterans = lasting.application().workers();
    Yarn.Container replaced = veterans.get(0);
    signal("KILL", replaced.pid());
    List<String> submission = new ArrayList<>(options);
    submission.add(lasting.target());
    Probe job = probe(2, 1).hold("map").submit(submission.toArray(String[]::new));
    job.awaitPassages("map", 2);
    assertThat(lasting.application().workers())
        .filteredOn(worker -> !veterans.contains(worker))
        .singleElement()
        .matches(worker -> isValid(tokenOf(worker)));
    lasting.application().endMaster("KILL");
    job.awaitRestart("2 running attempts", "0 finished tasks");
    job.release();

    job.assertRightOutput();
    job.assertEachTaskRanOnce();
    until("the job is cleaned up", () -> !cluster.hdfs().exists(job.application.staging()));
    assertThat(passing.awaitEnd()).contains("its tokens are about to expire, and it has no keytab");
    until("it has removed its folder", () -> !cluster.hdfs().exists(passing.folder()));
    assertThat(lasting.localFiles().keySet())
        .as("the nodes' copies of the keytab go with the application")
        .anyMatch(
            copy ->
                copy.endsWith("keytab") && Files.isRegularFile(copy, LinkOption.NOFOLLOW_LINKS));
  }

  private static DelegationTokenSecretManager issuer() {
    return cluster.hdfs().tokenIssuer();
  }

  /** As a workflow engine would, for all jobs of a workflow. */
  private static Token<?> issueInto(Path file) throws IOException {
    Token<?> token =
        new Token<>(
            new DelegationTokenIdentifier(new Text(OWNER), new Text("hadoop"), null), issuer());
    token.setService(SecurityUtil.buildTokenService(URI.create(cluster.hdfs().uri())));
    Credentials credentials = new Credentials();
    credentials.addToken(token.getService(), token);
    try (DataOutputStream out = new DataOutputStream(Files.newOutputStream(file))) {
      credentials.writeTokenStorageToStream(out);
    }
    return token;
  }

  private static Token<?> tokenOf(Yarn.Container container) {
    try {
      return ContainerSecrets.of(container).credentials().getAllTokens().stream()
          .filter(token -> token.getKind().equals(DelegationTokenIdentifier.HDFS_DELEGATION_KIND))
          .findFirst()
          .orElseThrow();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean isValid(Token<?> token) {
    try {
      issuer()
          .verifyToken((DelegationTokenIdentifier) token.decodeIdentifier(), token.getPassword());
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /** The NameNode reads these limits only when it starts, and other tests share it. */
  private static <T> T whileTokensLast(Duration life, Callable<T> work) throws Exception {
    Object longest = FieldUtils.readField(issuer(), "tokenMaxLifetime", true);
    FieldUtils.writeField(issuer(), "tokenMaxLifetime", life.toMillis(), true);
    try {
      return work.call();
    } finally {
      FieldUtils.writeField(issuer(), "tokenMaxLifetime", longest, true);
    }
  }

  private static void expireAllTokens() throws IllegalAccessException {
    for (Object token :
        ((Map<?, ?>) FieldUtils.readField(issuer(), "currentTokens", true)).values()) {
      FieldUtils.writeField(token, "renewDate", System.currentTimeMillis() - 1, true);
    }
  }
}

package dev.reprise.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.engine.session.SessionSetting;
import dev.reprise.engine.wire.Tls;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options of every session, on YARN or standalone. Call {@link #check} before reading them. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class SessionOptions {
  private static final String PASSWORD_VARIABLE = "REPRISE_KEY_STORE_PASSWORD";
  private static final int MAX_PASSWORD_BYTES = 4_096;

  @Spec(Spec.Target.MIXEE)
  private CommandSpec spec;

  @Option(
      names = "--min-workers",
      paramLabel = "N",
      description = "Workers that are kept without work. Default: ${DEFAULT-VALUE}.")
  int minWorkers = SessionSetting.DEFAULT_MIN_WORKERS;

  @Option(
      names = "--max-workers",
      paramLabel = "N",
      description = "The most workers at a time. Default: ${DEFAULT-VALUE}.")
  int maxWorkers = SessionSetting.DEFAULT_MAX_WORKERS;

  @Option(
      names = "--worker-idle",
      paramLabel = "TIME",
      converter = TimeConverter.class,
      description = "How long a worker above the minimum is kept without work. Default: 1m.")
  Duration workerIdle = SessionSetting.DEFAULT_WORKER_IDLE;

  @Option(
      names = "--idle-timeout",
      paramLabel = "TIME",
      converter = TimeConverter.class,
      description = "Ends the session after this long without a job, such as 30m. Default: never.")
  Duration idleTimeout = Duration.ZERO;

  @Option(
      names = "--retained-jobs",
      paramLabel = "N",
      description = "Finished jobs that the session answers for. Default: ${DEFAULT-VALUE}.")
  int retainedJobs = SessionSetting.DEFAULT_RETAINED_JOBS;

  @Option(
      names = "--key-store",
      paramLabel = "FILE",
      description = "A PKCS #12 or JKS file, which turns TLS on for every port.")
  @Nullable Path keyStore;

  @Option(
      names = "--key-store-password-file",
      paramLabel = "FILE",
      description = "Its first line is the password. Default: the variable " + PASSWORD_VARIABLE)
  private @Nullable Path passwordFile;

  /** Refuses a wrong call. */
  void check() {
    refuseIf(minWorkers < 0, "--min-workers cannot be negative");
    refuseIf(maxWorkers < 1, "--max-workers must be at least 1");
    refuseIf(
        minWorkers > maxWorkers,
        "--min-workers is " + minWorkers + ", which is more than --max-workers, " + maxWorkers);
    // A client may ask for its job's result only after the job has ended.
    refuseIf(retainedJobs < 1, "--retained-jobs must be at least 1");
    refuseIf(
        keyStore == null && passwordFile != null, "--key-store-password-file needs --key-store");
    refuseIf(
        keyStore != null && passwordFile == null && System.getenv(PASSWORD_VARIABLE) == null,
        "--key-store needs its password, in --key-store-password-file or the variable "
            + PASSWORD_VARIABLE);
  }

  /** Null without a key store. */
  @Nullable Tls tls() throws IOException {
    return keyStore == null ? null : Tls.load(keyStore, keyStorePassword().toCharArray());
  }

  /** Never an option's value, since every user of a machine can read its command lines. */
  String keyStorePassword() throws IOException {
    if (passwordFile == null) {
      return System.getenv().getOrDefault(PASSWORD_VARIABLE, "");
    }
    if (Files.isDirectory(passwordFile)) {
      throw new IOException("the password file " + passwordFile + " is a folder");
    }
    try (InputStream in = Files.newInputStream(passwordFile)) {
      String text = new String(in.readNBytes(MAX_PASSWORD_BYTES), UTF_8);
      return text.replaceFirst("^\uFEFF", "").lines().findFirst().orElse("");
    }
  }

  void refuseIf(boolean isWrong, String fault) {
    if (isWrong) {
      throw new ParameterException(spec.commandLine(), fault);
    }
  }
}

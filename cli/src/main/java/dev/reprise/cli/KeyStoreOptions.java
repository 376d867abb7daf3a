package dev.reprise.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.engine.wire.Tls;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that turn TLS on. Call {@link #check} before reading them. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
class KeyStoreOptions {
  private static final String PASSWORD_VARIABLE = "REPRISE_KEY_STORE_PASSWORD";
  private static final int MAX_PASSWORD_BYTES = 4_096;

  @Spec(Spec.Target.MIXEE)
  private CommandSpec spec;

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

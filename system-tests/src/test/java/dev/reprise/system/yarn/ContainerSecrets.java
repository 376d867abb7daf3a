package dev.reprise.system.yarn;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;

/** What a running container was given to prove who it is, read from its process. */
record ContainerSecrets(Map<String, String> environment, Credentials credentials) {
  static ContainerSecrets of(Yarn.Container container) throws IOException {
    Map<String, String> environment = new HashMap<>();
    byte[] variables = Files.readAllBytes(Path.of("/proc/" + container.pid() + "/environ"));
    for (String variable : new String(variables, UTF_8).split("\0", -1)) {
      String[] nameAndValue = variable.split("=", 2);
      if (nameAndValue.length == 2) {
        environment.put(nameAndValue[0], nameAndValue[1]);
      }
    }
    File tokens = new File(environment.get(UserGroupInformation.HADOOP_TOKEN_FILE_LOCATION));
    return new ContainerSecrets(
        environment, Credentials.readTokenStorageFile(tokens, new Configuration()));
  }

  List<String> tokenKinds() {
    return credentials.getAllTokens().stream().map(token -> token.getKind().toString()).toList();
  }

  /** Each token and key in the forms that a file might hold, as {@link #text} would show them. */
  List<String> spellings() throws IOException {
    List<String> spellings = new ArrayList<>();
    List<byte[]> secrets = new ArrayList<>(credentials.getSecretKeyMap().values());
    for (Token<?> token : credentials.getAllTokens()) {
      spellings.add(token.encodeToUrlString());
      secrets.add(token.getPassword());
    }
    for (byte[] secret : secrets) {
      spellings.add(text(secret));
      spellings.add(HexFormat.of().formatHex(secret));
      spellings.add(Base64.getEncoder().withoutPadding().encodeToString(secret));
      spellings.add(Base64.getUrlEncoder().withoutPadding().encodeToString(secret));
    }
    return spellings;
  }

  /** One character for each byte, so that a binary file can be searched. */
  static String text(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }
}
